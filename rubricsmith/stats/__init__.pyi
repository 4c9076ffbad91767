from .abilities import model_abilities as model_abilities
from .agreement import krippendorff_alpha as krippendorff_alpha
from .analysis import analyze as analyze
from .calibration import Calibration as Calibration
from .calibration import calibrate as calibrate
from .correction import corrected_mean as corrected_mean
from .selection import item_discrimination as item_discrimination
from .selection import select_items as select_items

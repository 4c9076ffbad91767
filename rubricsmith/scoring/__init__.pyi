from .jury import combine as combine

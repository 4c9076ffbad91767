capability: multilingual
description: >-
  Working inside a language and its culture as a native speaker would. Instances are composed directly in the
  requested language, around its own literature, humour, customs and public life, and are never translations
  of English ones.

# A dictionary says what your table's columns mean. Try one with
#   carpal check FILE --dictionary dictionary.yml
# and use it with --params severity.file=FILE,severity.dictionary=dictionary.yml

# For a carpal tunnel table, give only what departs from the built-in dictionary.
extends: severity
# patient: [Hospital number]
# outcome: {column: EMG result, codes: {1: mild, 2: moderate, 3: severe}}
# missing: [999]                         # further marks of a missing value
# ignore: [PB]                           # do without an input
# inputs:
#   Sex: {codes: {1: male, 2: female}}
#   CSA: {column: Nerve size, unit: cm²}
#   Duration: {unit: weeks}
#   Smoker: {levels: [no, yes]}          # a further input

# For any other table, remove `extends` and give the outcome. The other columns are inferred.
# outcome: {column: stage, levels: [early, middle, late]}   # in order; for diagnosis, the case is last
# patient: [id]
# ignore: [date of surgery]

# For repeated measures with one row per visit:
# patient: [site, id]
# visit: week
# group: arm
# measures: [score]

# or with one row per patient:
# measures: {score: {0: Before, 4: Week4, 12: Week12}}

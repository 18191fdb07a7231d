# Follow-up after injection, as in the diagnosis paper. One row per visit, or one per patient (CSA_0, CSA_1, ...).
visits: [0, 1, 3, 6]
visit_unit: months
group: Stage
measures:
  CSA:
    label: Cross-sectional area
    unit: mm²
    synonyms: [median nerve CSA, median CSA, nerve CSA, MN CSA, CSA wrist, wrist CSA, nerve area, median nerve area,
               median nerve cross-sectional area]
    plausible: {min: 5, max: 40}
    possible: {min: 2, max: 100}
    derive: mean
  # Both scales are sums of their items, as in the paper. For item means, a dictionary says `bctq: mean`.
  SSS:
    label: Symptom severity
    unit: points
    synonyms: [symptom severity scale, symptom severity score, BCTQ SSS, BCTQ symptoms]
    possible: {min: 11, max: 55}
    optional: true
    derive: bctq_sum
    items: 11
  FSS:
    label: Functional status
    unit: points
    synonyms: [functional status scale, functional status score, BCTQ FSS, BCTQ function]
    possible: {min: 8, max: 40}
    optional: true
    derive: bctq_sum
    items: 8
inputs:  # as they were at baseline
  Stage:
    label: Ultrasound stage
    levels: [mild, moderate, severe]
    synonyms: [US stage, initial US stage, initial ultrasound stage]
    derive: stage
    parts: [CSA]
    cutoffs: [13, 15]
  Age:
    label: Age
    unit: years
    synonyms: [patient age, age at injection]
    plausible: {min: 16, max: 100}
    possible: {min: 0, max: 120}
    optional: true
  Sex:
    levels: [male, female]
    synonyms: [gender]
    codes: {0: male, 1: female}
    optional: true
  BMI:
    label: Body mass index
    unit: kg/m²
    plausible: {min: 14, max: 60}
    possible: {min: 8, max: 120}
    optional: true
    derive: bmi
  Duration:
    label: Symptom duration
    unit: months
    synonyms: [duration of symptoms, symptoms duration, disease duration]
    possible: {min: 0}
    optional: true
  Shaking:
    label: Relief by shaking the hand
    levels: [no, yes]
    synonyms: [handshaking, hand shaking, flick sign]
    optional: true
  Sensory:
    label: Sensory symptoms
    levels: [no, yes]
    optional: true

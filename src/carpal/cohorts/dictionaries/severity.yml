# The severity paper's eleven inputs, with the units and codes of the Park cohort. One row per hand.
outcome:
  name: Severity
  synonyms: [grade, severity grade, CTS severity, CTS grade, EDX grade, EMG grade, NCS grade, electrodiagnostic grade]
  levels: [mild, moderate, severe]
  # Three codes from 0, or from 1, can be read one way only. Any other set needs `codes`.
same_patient: [Age, Sex, BMI]  # where the table has no id
inputs:
  Age:
    kind: integer
    label: Age
    unit: years
    synonyms: [patient age, age at exam, age at visit, age at diagnosis]
    plausible: {min: 16, max: 100}
    possible: {min: 0, max: 120}
  BMI:
    label: Body mass index
    unit: kg/m²
    plausible: {min: 14, max: 60}
    possible: {min: 8, max: 120}
    derive: bmi
  CSA:
    label: Cross-sectional area
    unit: mm²
    synonyms: [median nerve CSA, median CSA, nerve CSA, MN CSA, CSA wrist, wrist CSA, nerve area, median nerve area,
               median nerve cross-sectional area]
    plausible: {min: 5, max: 40}
    possible: {min: 2, max: 100}
    derive: mean
  PB:
    label: Palmar bowing
    unit: mm
    synonyms: [bowing, retinacular bowing, flexor retinaculum bowing, volar bowing]
    typical: {min: 0.8, max: 8}
    plausible: {max: 8}
    possible: {min: 0}
  Duration:
    label: Symptom duration
    unit: months
    synonyms: [duration of symptoms, symptoms duration, disease duration]
    plausible: {max: 600}
    possible: {min: 0}
  NRS:
    kind: integer
    label: Pain score
    synonyms: [pain, pain NRS, NRS pain, NRS score, NPRS, numeric rating scale, numerical rating scale]
    possible: {min: 0, max: 10}
  Sex:
    levels: [male, female]
    synonyms: [gender]
    codes: {0: male, 1: female}
  Side:
    levels: [right, left]
    synonyms: [hand, affected side, affected hand, involved side, laterality, hand side]
    codes: {0: right, 1: left}  # our choice: the Park cohort does not say which side is 1
  Diabetes:
    levels: [no, yes]
    synonyms: [DM, diabetic, diabetes mellitus]
  NP:
    label: Night pain
    levels: [no, yes]
    synonyms: [nocturnal pain, pain at night]
  Weakness:
    label: Thenar weakness
    levels: [no, yes]
    synonyms: [thenar atrophy, thenar weakness or atrophy, muscle weakness]

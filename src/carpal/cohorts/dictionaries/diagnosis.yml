# The diagnosis paper counts 37 inputs and names only their kinds, so this list is ours. One row per hand.
# A file may have any of them: the network's width follows the data.
outcome:
  name: CTS
  synonyms: [diagnosis, CTS diagnosis, carpal tunnel syndrome, case]
  levels: [no, yes]
  codes: {control: no, non-CTS: no, no CTS: no, case: yes, CTS: yes}
same_patient: [Age, Sex, BMI]  # where the table has no id
inputs:
  Age:
    label: Age
    unit: years
    group: personal
    synonyms: [patient age, age at exam, age at visit, age at diagnosis]
    plausible: {min: 16, max: 100}
    possible: {min: 0, max: 120}
    optional: true
  Sex:
    group: personal
    levels: [male, female]
    synonyms: [gender]
    codes: {0: male, 1: female}
    optional: true
  BMI:
    label: Body mass index
    unit: kg/m²
    group: personal
    plausible: {min: 14, max: 60}
    possible: {min: 8, max: 120}
    derive: bmi
    optional: true
  Side:
    group: personal
    levels: [right, left]
    synonyms: [hand, affected side, affected hand, involved side, laterality]
    codes: {0: right, 1: left}
    optional: true
  Occupation:
    label: Kind of work
    group: personal
    levels: [office, manual, home]
    optional: true
  Smoking:
    group: personal
    levels: [no, yes]
    synonyms: [smoker]
    optional: true

  Duration:
    label: Symptom duration
    unit: months
    group: history
    synonyms: [duration of symptoms, symptoms duration, disease duration]
    possible: {min: 0}
    optional: true
  NRS:
    label: Pain score
    group: history
    synonyms: [pain, pain NRS, NRS pain, NRS score, NPRS, numeric rating scale]
    possible: {min: 0, max: 10}
    kind: integer
    optional: true
  Numbness:
    label: Median-territory numbness
    group: history
    levels: [no, yes]
    synonyms: [median numbness]
    optional: true
  NightNumbness:
    label: Numbness at night
    group: history
    levels: [no, yes]
    synonyms: [nocturnal numbness]
    optional: true
  Shaking:
    label: Relief by shaking the hand
    group: history
    levels: [no, yes]
    synonyms: [handshaking, hand shaking, flick sign]
    optional: true
  Dropping:
    label: Dropping objects
    group: history
    levels: [no, yes]
    synonyms: [drops objects]
    optional: true
  NeckPain:
    label: Neck pain
    group: history
    levels: [no, yes]
    synonyms: [cervical pain]
    optional: true
  Diabetes:
    group: history
    levels: [no, yes]
    synonyms: [DM, diabetic, diabetes mellitus]
    optional: true
  Hypothyroidism:
    group: history
    levels: [no, yes]
    synonyms: [hypothyroid]
    optional: true
  Arthritis:
    label: Rheumatoid arthritis
    group: history
    levels: [no, yes]
    synonyms: [RA]
    optional: true
  WristInjury:
    label: Earlier wrist injury
    group: history
    levels: [no, yes]
    synonyms: [wrist fracture, wrist trauma]
    optional: true
  FamilyHistory:
    label: Family history of CTS
    group: history
    levels: [no, yes]
    optional: true

  Tinel:
    label: Tinel's sign
    group: examination
    levels: [no, yes]
    synonyms: [Tinel sign, Tinel test, Tinnel]
    optional: true
  Phalen:
    label: Phalen's test
    group: examination
    levels: [no, yes]
    synonyms: [Phalen test, Phalen sign]
    optional: true
  Durkan:
    label: Durkan's test
    group: examination
    levels: [no, yes]
    synonyms: [Durkan test, carpal compression test]
    optional: true
  Weakness:
    label: Thenar weakness
    group: examination
    levels: [no, yes]
    synonyms: [thenar atrophy, thenar weakness or atrophy]
    optional: true
  TwoPoint:
    label: Two-point discrimination loss
    group: examination
    levels: [no, yes]
    synonyms: [loss of two-point discrimination]
    optional: true
  Spurling:
    label: Spurling's test
    group: examination
    levels: [no, yes]
    synonyms: [Spurling test]
    optional: true
  Finkelstein:
    label: Finkelstein's test
    group: examination
    levels: [no, yes]
    synonyms: [Finkelstein test]
    optional: true
  Grip:
    label: Grip strength
    unit: kg
    group: examination
    synonyms: [hand grip]
    plausible: {max: 80}
    possible: {min: 0}
    optional: true

  # Both scales are sums of their items, as in the paper. Item means fall below these limits, and must be declared.
  SSS:
    label: Symptom severity
    unit: points
    group: BCTQ
    synonyms: [symptom severity scale, symptom severity score, BCTQ SSS, BCTQ symptoms]
    possible: {min: 11, max: 55}
    derive: bctq_sum
    items: 11
    optional: true
  FSS:
    label: Functional status
    unit: points
    group: BCTQ
    synonyms: [functional status scale, functional status score, BCTQ FSS, BCTQ function]
    possible: {min: 8, max: 40}
    derive: bctq_sum
    items: 8
    optional: true

  CSA:
    label: Cross-sectional area
    unit: mm²
    group: ultrasound
    synonyms: [median nerve CSA, median CSA, nerve CSA, MN CSA, CSA wrist, wrist CSA, nerve area, median nerve area,
               median nerve cross-sectional area]
    plausible: {min: 5, max: 40}
    possible: {min: 2, max: 100}
    derive: mean
    optional: true
  PB:
    label: Palmar bowing
    unit: mm
    group: ultrasound
    synonyms: [bowing, retinacular bowing, flexor retinaculum bowing, volar bowing]
    plausible: {max: 8}
    possible: {min: 0}
    optional: true

  DML:
    label: Distal motor latency
    unit: ms
    group: nerve conduction
    synonyms: [motor latency, median motor latency, median DML]
    plausible: {min: 2.5, max: 15}
    possible: {above: 0}
    optional: true
  CMAP:
    label: Motor amplitude
    unit: mV
    group: nerve conduction
    synonyms: [CMAP amplitude, median CMAP]
    plausible: {max: 25}
    possible: {min: 0}
    optional: true
  DSL:
    label: Distal sensory latency
    unit: ms
    group: nerve conduction
    synonyms: [sensory latency, median sensory latency, median DSL]
    plausible: {min: 1.5, max: 10}
    possible: {above: 0}
    optional: true
  SNAP:
    label: Sensory amplitude
    unit: µV
    group: nerve conduction
    synonyms: [SNAP amplitude, median SNAP]
    plausible: {max: 120}
    possible: {min: 0}
    optional: true
  SCV:
    label: Sensory velocity
    unit: m/s
    group: nerve conduction
    synonyms: [sensory conduction velocity, SNCV, median SCV]
    plausible: {min: 15, max: 75}
    possible: {min: 0}
    optional: true
  # From "NR" or "absent" in any of the parts.
  MotorAbsent:
    label: Absent motor response
    group: nerve conduction
    levels: [no, yes]
    derive: absent
    parts: [DML, CMAP]
    optional: true
  SensoryAbsent:
    label: Absent sensory response
    group: nerve conduction
    levels: [no, yes]
    derive: absent
    parts: [DSL, SNAP, SCV]
    optional: true

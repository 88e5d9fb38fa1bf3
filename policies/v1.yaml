# yaml-language-server: $schema=../schemas/policy.schema.json
schema_version: 1
name: v1
description: Reciprocal rank fusion, each channel weighted by its own MRR. A baseline.
metric: casmi26
channels:
  - match: "*"
    role: database
    lower_is_better: false
    over_spectra: max
    spectra_rrf_k: 60
    found_at: null
    detection: 0.9
    working: 1.0
first_pass: [library, database]
gates: []
ranking:
  kind: rrf
  k: 60
  quality_weighted: true
  weights: {}
slots: []

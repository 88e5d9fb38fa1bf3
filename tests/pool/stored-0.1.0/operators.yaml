schema_version: 1
operators:
  - name: oxo
    reaction: "[CX4H2:1]>>[C:1]=O"
    gains: O
    loses: H2
    example: {parent: "C1CCCCC1", product: "O=C1CCCCC1"}
sets:
  oxidations: [oxo]

# One-step changes that are common among natural products. docs/pools.md describes the fields.
schema_version: 1
operators:
  - name: sp3-hydroxylation
    # Not on a carbon that has an OH already: that would be the hydrate of a carbonyl.
    reaction: "[CX4;!H0;!$(C[OX2H]):1]>>[C:1]O"
    gains: O
    example: {parent: "Cc1ccccc1", product: "OCc1ccccc1"}
  - name: aromatic-hydroxylation
    reaction: "[cH:1]>>[c:1]O"
    gains: O
    example: {parent: "Oc1ccccc1", product: "Oc1ccccc1O"}
  - name: dehydroxylation
    reaction: "[#6;!$(C=[O,N,S]):1]-[OX2H]>>[*:1]"
    loses: O
    example: {parent: "Oc1ccccc1O", product: "Oc1ccccc1"}
  - name: O-methylation
    reaction: "[OX2H;$(O[#6]):1]>>[O:1]C"
    gains: CH2
    example: {parent: "Oc1ccccc1O", product: "COc1ccccc1O"}
  - name: O-demethylation
    reaction: "[OX2;$(O([#6])[#6]):1]-[CH3]>>[O:1]"
    loses: CH2
    example: {parent: "COc1ccccc1O", product: "Oc1ccccc1O"}
  - name: hydrogenation
    reaction: "[C:1]=[C:2]>>[C:1]-[C:2]"
    gains: H2
    example: {parent: "OC(=O)C=Cc1ccccc1", product: "OC(=O)CCc1ccccc1"}
  - name: dehydrogenation
    # Not next to an OH: the enol is a tautomer of a carbonyl.
    reaction: "[CX4;!H0;!$(C[OX2H]):1]-[CX4;!H0;!$(C[OX2H]):2]>>[C:1]=[C:2]"
    loses: H2
    example: {parent: "OC(=O)CCc1ccccc1", product: "OC(=O)C=Cc1ccccc1"}
  - name: O-acetylation
    reaction: "[OX2H;$(O[#6]);!$(OC=O):1]>>[O:1]C(C)=O"
    gains: C2H2O
    example: {parent: "OC(=O)c1ccccc1O", product: "OC(=O)c1ccccc1OC(C)=O"}
  - name: deacetylation
    reaction: "[$([OX2H0]),$([NX3;!H2]):1]-C(=O)[CH3]>>[*:1]"
    loses: C2H2O
    example: {parent: "OC(=O)c1ccccc1OC(C)=O", product: "OC(=O)c1ccccc1O"}
  - name: O-hexosylation
    reaction: "[OX2H;$(O[#6]):1]>>[O:1]C1OC(CO)C(O)C(O)C1O"
    gains: C6H10O5
    example: {parent: "Oc1ccc(O)cc1", product: "OCC1OC(Oc2ccc(O)cc2)C(O)C(O)C1O"}
  - name: dehexosylation
    reaction: "[OX2H0:1]-[CH]1O[CH]([CH2][OH])[CH]([OH])[CH]([OH])[CH]1[OH]>>[O:1]"
    loses: C6H10O5
    example: {parent: "OCC1OC(Oc2ccc(O)cc2)C(O)C(O)C1O", product: "Oc1ccc(O)cc1"}
  - name: C-prenylation
    reaction: "[cH:1]>>[c:1]CC=C(C)C"
    gains: C5H8
    example: {parent: "Oc1ccc(O)cc1", product: "CC(C)=CCc1cc(O)ccc1O"}
  - name: deprenylation
    reaction: "[c,OX2H0:1]-[CH2][CH]=C([CH3])[CH3]>>[*:1]"
    loses: C5H8
    example: {parent: "CC(C)=CCc1cc(O)ccc1O", product: "Oc1ccc(O)cc1"}
  - name: ketone-to-alcohol
    reaction: "[CX3;$(C([#6])[#6]):1]=[O:2]>>[C:1]-[O:2]"
    gains: H2
    example: {parent: "CC(C)C1CCC(C)CC1=O", product: "CC(C)C1CCC(C)CC1O"}
  - name: alcohol-to-ketone
    reaction: "[CX4H1;$(C([#6])[#6]):1]-[OX2H:2]>>[C:1]=[O:2]"
    loses: H2
    example: {parent: "CC(C)C1CCC(C)CC1O", product: "CC(C)C1CCC(C)CC1=O"}
sets:
  core:
    - dehydroxylation
    - sp3-hydroxylation
    - aromatic-hydroxylation
    - O-methylation
    - O-hexosylation
    - O-acetylation

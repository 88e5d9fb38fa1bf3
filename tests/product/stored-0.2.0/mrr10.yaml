schema_version: 1
name: mrr10
key: casmi26
cutoff: 10
hit_at: [1, 5, 10]

# penstock run examples/postgres-to-cassandra.yaml, with POSTGRES_URL and CASSANDRA_URL set.
# Each customer's orders share a partition, newest first, and expire after 90 days.
connections:
  postgres: ${POSTGRES_URL}
  cassandra: ${CASSANDRA_URL}
nodes:
  - id: read
    kind: source
    connection: postgres
    tables:
      - name: orders
  - id: write
    kind: sink
    connection: cassandra
    mode: upsert
    options:
      partitionKey: [customer]
      clusteringKey: [created DESC, id]
      ttl: 7776000

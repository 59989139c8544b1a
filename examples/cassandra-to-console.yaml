# penstock run examples/cassandra-to-console.yaml, with CASSANDRA_URL (cassandra://user:password@host:9042/keyspace) set.
# Prints a column of each type, and when one of them was written, in microseconds.
connections:
  cassandra: ${CASSANDRA_URL}
  console: '-'
nodes:
  - id: read
    kind: source
    connection: cassandra
    tables:
      - name: addax_src
        options:
          consistencyLevel: LOCAL_QUORUM
          column:
            - textCol
            - blobCol
            - writetime(blobCol)
            - boolCol
            - smallintCol
            - tinyintCol
            - intCol
            - bigintCol
            - varintCol
            - floatCol
            - doubleCol
            - decimalCol
            - dateCol
            - timeCol
            - timeStampCol
            - uuidCol
            - inetCol
            - durationCol
            - listCol
            - mapCol
            - setCol
            - tupleCol
            - udtCol
  - id: write
    kind: sink
    connection: console

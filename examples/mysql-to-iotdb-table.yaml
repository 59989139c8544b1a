# penstock run examples/mysql-to-iotdb-table.yaml, with MYSQL_URL and IOTDB_URL
# (iotdb://user:password@host:6667?sqlDialect=table) set.
# Each row of `device` goes to the table that its `kind` names, in the database `plant`.
connections:
  mysql: ${MYSQL_URL}
  iotdb: ${IOTDB_URL}
nodes:
  - id: read
    kind: source
    connection: mysql
    tables:
      - name: device
        query: select * from device
  - id: write
    kind: sink
    connection: iotdb
    options:
      storageGroup: plant
      keyDevice: kind
      keyTimestamp: intime
      keyTagFields: [id]
      keyAttributeFields: [model]
settings:
  timeZone: UTC

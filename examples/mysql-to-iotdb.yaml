# penstock run examples/mysql-to-iotdb.yaml, with MYSQL_URL and IOTDB_URL (iotdb://user:password@host:6667) set.
# Each row of `device` becomes a point of root.mysql.<id>, at the time in `intime`.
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
      storageGroup: root.mysql
      keyDevice: id
      keyTimestamp: intime
settings:
  timeZone: UTC

# penstock run examples/iotdb-tree-to-console.yaml, with IOTDB_URL set to iotdb://root:root@localhost:6667
connections:
  iotdb: ${IOTDB_URL}
  console: '-'
nodes:
  - id: read
    kind: source
    connection: iotdb
    tables:
      - name: device
        query: SELECT temperature, humidity, status FROM root.testdb.seatunnel.source.device align by device
        options:
          schema: { ts: timestamp, device_name: string, temperature: double, humidity: double, status: boolean }
  - id: print
    kind: sink
    connection: console
settings:
  parallelism: 2

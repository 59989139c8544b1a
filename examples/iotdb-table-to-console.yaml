# penstock run examples/iotdb-table-to-console.yaml, with IOTDB_URL set to iotdb://root:root@localhost:6667/testdb
connections:
  iotdb: ${IOTDB_URL}
  console: '-'
nodes:
  - id: read
    kind: source
    connection: iotdb
    tables:
      - name: device
        query: SELECT time, device_id, temperature, humidity, status FROM sensors
        options:
          schema: { ts: timestamp, device_name: string, temperature: double, humidity: double, status: boolean }
  - id: print
    kind: sink
    connection: console
settings:
  parallelism: 2

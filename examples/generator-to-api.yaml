# penstock run examples/generator-to-api.yaml, with API_URL and API_TOKEN set
connections:
  generator: generator://
  api: { connector: http, url: '${API_URL}', token: '${API_TOKEN}' }
nodes:
  - id: make
    kind: source
    connection: generator
    tables:
      - name: orders
        options:
          rowCount: 450
          columns:
            - { name: id, type: int64, key: true, start: 9007199254740993 }
            - { name: status, type: text, choices: [new, paid, shipped] }
            - { name: amount, type: 'decimal(10,2)', min: 1, max: 500 }
            - { name: note, type: text, length: 0-20, nulls: 0.5 }
            - { name: ordered_at, type: instant(0), start: '2024-01-01 00:00:00Z', step: 60 }
  - id: send
    kind: sink
    connection: api
    options: { path: '/{table}', wrapIn: items, batchSize: 100 }

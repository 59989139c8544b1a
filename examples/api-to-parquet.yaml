# penstock run examples/api-to-parquet.yaml, with API_URL, API_TOKEN and LAKE (a folder) set
connections:
  api: { connector: http, url: '${API_URL}', token: '${API_TOKEN}' }
  lake: { connector: file, path: '${LAKE}' }
nodes:
  - id: read
    kind: source
    connection: api
    cursor: ordered_at
    tables:
      - name: orders
        options:
          path: /orders
          records: $.data.items
          paging: page
          pageSize: 200
          sizeParameter: per_page
          types: { amount: 'decimal(10,2)' }
  - id: write
    kind: sink
    connection: lake
    options: { format: parquet }

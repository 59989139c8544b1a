# penstock run examples/shop.yaml -i day=2024-01-31, with SHOP_URL and WAREHOUSE_URL set
connections:
  shop: ${SHOP_URL}
  warehouse: ${WAREHOUSE_URL}
nodes:
  - id: read
    kind: source
    connection: shop
    tables:
      - name: orders
        cursor: updated_at
        filter: status <> 'draft'
      - name: spending
        query: select customer, sum(total) as spent from orders group by customer
  - id: write
    kind: sink
    connection: warehouse
    mode: upsert
    naming: { prefix: ods_ }
    tables:
      - source: spending
        keys: [customer_id]
        fields:
          - { source: customer, target: customer_id }
          - { source: spent, target: spent, type: 'decimal(14,2)' }
          - { constant: '${day}', target: as_of, type: date }
settings:
  timeZone: Asia/Shanghai

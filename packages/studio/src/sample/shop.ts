export const SHOP_TABLES = ['categories', 'customers', 'order_items', 'orders', 'products']

/** A small shop of 202,012 rows, the same every time. One statement list, so it is made whole or not at all. */
export const CREATE_SHOP = `
CREATE TABLE categories (
  id smallint PRIMARY KEY,
  name varchar(40) NOT NULL UNIQUE,
  name_zh varchar(40) NOT NULL
);
COMMENT ON TABLE categories IS 'Product categories 商品分类';
INSERT INTO categories
SELECT id, name, name_zh FROM unnest(
  '{Tea,Coffee,Kitchen,Books,Stationery,Audio,Lighting,Outdoors,Toys,Garden,Textiles,Tools}'::text[],
  '{茶叶,咖啡,厨具,图书,文具,音响,灯具,户外,玩具,园艺,家纺,工具}'::text[]
) WITH ORDINALITY AS category (name, name_zh, id);

CREATE TABLE products (
  id integer NOT NULL,
  sku char(9) NOT NULL,
  category_id smallint NOT NULL,
  name varchar(120) NOT NULL,
  price numeric(10, 2) NOT NULL,
  weight_kg real,
  tags text[] NOT NULL,
  attributes jsonb,
  on_sale boolean NOT NULL
);
COMMENT ON TABLE products IS 'What the shop sells 商品';
COMMENT ON COLUMN products.sku IS 'Stock-keeping unit 库存编号';
COMMENT ON COLUMN products.price IS 'List price in yuan 标价（元）';
INSERT INTO products
SELECT n, 'SKU-' || lpad(n::text, 5, '0'), category.id,
  CASE WHEN n % 5 < 2
    THEN ('{Classic,Compact,Deluxe,Everyday,Travel,Artisan,Studio}'::text[])[1 + n % 7] || ' ' || category.name || ' Set ' || n
    ELSE ('{经典,便携,豪华,家用,旅行,手工,专业}'::text[])[1 + n % 7] || category.name_zh || '套装 ' || n
  END,
  4.9 + n * 7919 % 600, CASE WHEN n % 11 > 0 THEN (1 + n * 31 % 400) / 40.0 END,
  ('{new,gift,热销,eco}'::text[])[1 + n % 4 : 2 + n % 3],
  CASE WHEN n % 6 > 0 THEN jsonb_build_object('colour', ('{red,black,青色,米白}'::text[])[1 + n % 4], 'warrantyMonths', 6 * (n % 5)) END,
  n % 9 > 0
FROM generate_series(1, 2000) n JOIN categories category ON category.id = 1 + n % 12;

CREATE TABLE customers (
  id integer NOT NULL,
  public_id uuid NOT NULL,
  name varchar(60) NOT NULL,
  email varchar(120) NOT NULL,
  city varchar(40),
  birthday date,
  signed_up_at timestamptz NOT NULL
);
COMMENT ON TABLE customers IS 'Generated customers 客户（虚构）';
COMMENT ON COLUMN customers.city IS 'Delivery city 收货城市';
INSERT INTO customers
SELECT n, md5('customer' || n)::uuid,
  CASE WHEN n % 3 = 0
    THEN ('{Ada,Ben,Chloé,Dev,Elena,Femi,Grace}'::text[])[1 + n % 7] || ' ' || ('{Smith,García,Müller,O''Brien,Khan}'::text[])[1 + n % 5]
    ELSE ('{王,李,张,刘,陈,杨,赵}'::text[])[1 + n % 7] || ('{伟,芳,娜,敏,静,磊,洋,子涵,雨桐,浩然,欣怡}'::text[])[1 + n % 11]
  END,
  'customer' || n || '@example.com',
  ('{北京,上海,深圳,成都,西安,杭州,London,Berlin,Singapore,Toronto,São Paulo,Sydney}'::text[])[1 + n % 13],
  CASE WHEN n % 8 > 0 THEN date '1960-01-01' + n * 7919 % 16000 END,
  timestamptz '2023-01-01 00:00+00' + n * interval '1571.25 seconds'
FROM generate_series(1, 20000) n;

CREATE TABLE order_items (
  order_id bigint NOT NULL,
  line smallint NOT NULL,
  product_id integer NOT NULL,
  quantity smallint NOT NULL,
  unit_price numeric(10, 2) NOT NULL
);
COMMENT ON TABLE order_items IS 'The lines of each order 订单明细';
COMMENT ON COLUMN order_items.quantity IS 'Units ordered 数量';
INSERT INTO order_items
SELECT n, line, products.id, 1 + (n / 7 + line) % 4, products.price
FROM generate_series(1, 60000) n
CROSS JOIN generate_series(1, 3) line
JOIN products ON products.id = 1 + (n * 131 + line * 977) % 2000
WHERE line <= 1 + n % 3 ORDER BY n, line;

CREATE TABLE orders (
  id bigint NOT NULL,
  customer_id integer NOT NULL,
  status varchar(12) NOT NULL,
  total numeric(12, 2) NOT NULL,
  note text,
  placed_at timestamptz NOT NULL,
  updated_at timestamp NOT NULL
);
COMMENT ON TABLE orders IS 'Orders 订单';
COMMENT ON COLUMN orders.total IS 'Sum of the lines, in yuan 订单金额（元）';
COMMENT ON COLUMN orders.updated_at IS 'Last change 更新时间';
INSERT INTO orders
SELECT order_id, 1 + order_id * 7919 % 20000,
  ('{delivered,delivered,delivered,delivered,shipped,paid,cancelled}'::text[])[1 + order_id % 7],
  sum(quantity * unit_price),
  (ARRAY['Leave at the door', '请在工作日送货', 'Gift wrap, please 🎁', '需要发票'])[1 + order_id % 17],
  timestamptz '2024-01-01 00:00+00' + order_id * interval '523.125 seconds',
  timestamp '2024-01-01 00:00' + order_id * interval '523.125 seconds' + order_id % 72 * interval '1 hour'
FROM order_items GROUP BY order_id ORDER BY order_id;

ALTER TABLE products ADD PRIMARY KEY (id), ADD UNIQUE (sku), ADD FOREIGN KEY (category_id) REFERENCES categories;
ALTER TABLE customers ADD PRIMARY KEY (id), ADD UNIQUE (email);
ALTER TABLE orders ADD PRIMARY KEY (id), ADD FOREIGN KEY (customer_id) REFERENCES customers;
ALTER TABLE order_items ADD PRIMARY KEY (order_id, line),
  ADD FOREIGN KEY (order_id) REFERENCES orders, ADD FOREIGN KEY (product_id) REFERENCES products;
ANALYZE categories, products, customers, orders, order_items;
`

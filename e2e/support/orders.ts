// The orders of the incremental walk-through, its changes, and the rows that a target ends up with.
export const ORDERS = `
  create table orderinfo (
    ordercode varchar(32) not null comment '订单号',
    amount int(11) comment '数量',
    price varchar(32) comment '价格',
    manufacturer varchar(32) comment '厂商',
    createtime date comment '创建时间',
    createuser varchar(32) comment '创建人',
    updatetime timestamp comment '更新时间'
  ) engine = innodb default charset = utf8;
  alter table orderinfo add constraint order_primarykey primary key (ordercode);
  insert into orderinfo values
    ('001', 1000, '5000', 'xingyun', '2018-12-13', 'zhangcong', '2018-12-13 00:00:00'),
    ('002', 500, '1000', '西安金属', '2018-12-13', '王强', '2018-12-15 00:00:00')`

export const CHANGES = `
  insert into orderinfo values
    ('004', 20000, '75000', '星峰', '2018-12-13', '王林', '2018-12-13 00:00:00'),
    ('005', 1300, '8000', '天威科技', '2018-12-13', '王林', '2019-12-01 00:00:00');
  update orderinfo set updatetime = '2020-01-01' where ordercode = '001'`

export const FIRST = ['001', '1000', '5000', 'xingyun', '2018-12-13', 'zhangcong', '2018-12-13 00:00:00']
export const UPDATED = FIRST.with(-1, '2020-01-01 00:00:00')
export const SECOND = ['002', '500', '1000', '西安金属', '2018-12-13', '王强', '2018-12-15 00:00:00']
export const BACKDATED = ['004', '20000', '75000', '星峰', '2018-12-13', '王林', '2018-12-13 00:00:00']
export const NEW = ['005', '1300', '8000', '天威科技', '2018-12-13', '王林', '2019-12-01 00:00:00']

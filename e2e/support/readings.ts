/** Row 4 falls on the same line and time as row 3, and row 5 has no value. `taken` is in milliseconds. */
export const READINGS = `
  create table readings (
    id int primary key,
    sensor_id int not null,
    line varchar(20),
    received datetime(3),
    taken bigint,
    temperature double,
    running smallint
  ) default charset = utf8mb4;
  insert into readings values
    (1, 7, 'line-1', '2025-01-02 00:00:00', 1735689600000, 20.5, 1),
    (2, 7, 'line-1', '2025-01-02 00:00:01', 1735689660000, 21.25, 0),
    (3, 8, '二号线', '2025-01-02 00:00:02', 1735689600000, -3, null),
    (4, 9, '二号线', '2025-01-02 00:00:03', 1735689600000, -3, null),
    (5, 9, '二号线', '2025-01-02 00:00:04', 1735689660000, null, null);`

/** The header says Heat where the schema file says Temperature, since columns go by position. */
export const SENSOR_CSV = String.raw`Region,FactoryNumber,DeviceNumber,Model,MaintenanceCycle,Time,Heat,Emission
hebei,1001,1,10,1,1,80.0,1000.0
hebei,1002,007,5,2,2,90.0,1200.0
hebei,1001,1,10,1,4,80.5,\N
`

export const SCHEMA_FILE = String.raw`table_name=root.db1
time_precision=ms
has_header=true
separator=,
null_format=\N

tag_columns
Group DEFAULT Datang
Region
FactoryNumber
DeviceNumber

time_column=Time

source_columns
Region TEXT,
FactoryNumber TEXT,
DeviceNumber TEXT,
SKIP,
SKIP,
Time INT64,
Temperature FLOAT,
Emission DOUBLE,
`

# Apache's own client, less its data frames, which round large integers and turn NaN into null.
import functools
import math

from iotdb.Session import Session
from iotdb.thrift.rpc.ttypes import TSCloseOperationReq, TSExecuteStatementReq, TSFetchResultsReq
from iotdb.tsfile.utils.tsblock_serde import deserialize
from iotdb.utils.rpc_utils import verify_success

TIMEOUT = 600_000


@functools.cache
def session_on(host, port, compact, dialect, database):
    session = Session(host, port, zone_id="UTC", enable_redirection=False)
    session.sql_dialect, session.database = dialect, database
    session.open(compact)
    return session


def exact(value, data_type):
    if data_type in ("INT64", "TIMESTAMP"):
        return str(int(value))
    if data_type in ("INT32", "DATE"):
        return int(value)
    if data_type in ("FLOAT", "DOUBLE"):
        number = float(value)
        return number if math.isfinite(number) else {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}[str(number)]
    if data_type == "BOOLEAN":
        return bool(value)
    return bytes(value).hex() if data_type == "BLOB" else bytes(value).decode()


def with_nulls(values, nulls, count, data_type):
    if nulls is None:
        return [exact(value, data_type) for value in values[:count]]
    if data_type == "BOOLEAN":
        return [None if nulls[row] else bool(values[row]) for row in range(count)]
    present = iter(values)
    return [None if nulls[row] else exact(next(present), data_type) for row in range(count)]


def rows_of(session, sql):
    client, login, statement = session._Session__client, session._Session__session_id, session._Session__statement_id
    first = reply = client.executeStatementV2(TSExecuteStatementReq(login, sql, statement, 10_000, TIMEOUT))
    verify_success(reply.status)
    if not first.columns:
        return []
    places = list(zip(first.columnIndex2TsBlockColumnIndexList or range(len(first.columns)), first.dataTypeList))
    if not first.ignoreTimeStamp:
        places.insert(0, (-1, "INT64"))
    rows = []
    while True:
        for block in reply.queryResult or []:
            times, values, nulls, count = deserialize(memoryview(block))
            rows += zip(*(with_nulls([*values, times][at], [*nulls, None][at], count, kind) for at, kind in places))
        if not reply.moreData:
            client.closeOperation(TSCloseOperationReq(login, first.queryId, statement))
            return rows
        reply = client.fetchResultsV2(TSFetchResultsReq(login, sql, 10_000, first.queryId, True, TIMEOUT))
        verify_success(reply.status)

# Apache's own client. Each value becomes text, so that none is rounded on its way through JSON.
import datetime
import decimal
import functools
from collections.abc import Mapping

from cassandra import util
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile
from cassandra.policies import RoundRobinPolicy
from cassandra.query import tuple_factory


@functools.cache
def session_on(host, port, user, password, _pid):
    profile = ExecutionProfile(RoundRobinPolicy(), row_factory=tuple_factory, request_timeout=120)
    return Cluster(
        [host],
        port,
        auth_provider=PlainTextAuthProvider(user, password),
        protocol_version=4,
        execution_profiles={EXEC_PROFILE_DEFAULT: profile},
        schema_metadata_enabled=False,
        token_metadata_enabled=False,
    ).connect()


def without_zeros(time):
    return time.rstrip("0").rstrip(".")


def exact(value):
    if value is None:
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    if isinstance(value, datetime.datetime):
        return without_zeros(value.isoformat(" ", "microseconds")) + "+00"
    if isinstance(value, util.Time):
        return without_zeros(str(value))
    if isinstance(value, util.Duration):
        return f"{value.months}mo {value.days}d {value.nanoseconds}ns"
    if isinstance(value, Mapping):
        return [exact(entry) for entry in value.items()]
    if isinstance(value, (list, tuple, util.SortedSet)):
        return [exact(item) for item in value]
    return str(value)

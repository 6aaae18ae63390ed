"""Which addresses a host has, and whether a page from the open web may send us there."""

import ipaddress
import socket
from contextlib import suppress

#: IPv6 networks whose last 32 bits are an IPv4 address: mapped, compatible and NAT64.
_WRAPPING = [ipaddress.ip_network(network) for network in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]
_LOCAL_NAT64 = ipaddress.ip_network("64:ff9b:1::/48")


def resolve(host: str) -> list[str]:
    """The host's addresses, best first; empty if it has none."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_within(host: str, ranges: str) -> bool:
    """Whether the host is an address in one of the ranges of a list such as "10.0.0.0/8,.example"."""
    for each in ranges.replace(",", " ").split():
        with suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(each.strip("[]"), strict=False):
                return True
    return False


def is_public(address: str) -> bool:
    """False for loopback, private, link-local, shared, reserved and multicast addresses, however wrapped."""
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        if any(parsed in network for network in _WRAPPING):
            parsed = ipaddress.IPv4Address(parsed.packed[-4:])
        elif parsed.sixtofour:
            parsed = parsed.sixtofour
        elif parsed.is_site_local or parsed in _LOCAL_NAT64:
            return False
    return parsed.is_global and not parsed.is_multicast

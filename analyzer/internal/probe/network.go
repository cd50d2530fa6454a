package probe

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A view's network is a loopback interface that leads nowhere. It carries the
// machine's addresses, because programs such as nginx bind to them even in a test.

// ownAddresses returns the addresses of the calling thread's network, less those that every loopback has.
func ownAddresses() ([]netip.Addr, error) {
	assigned, err := net.InterfaceAddrs()
	if err != nil {
		return nil, fmt.Errorf("list the machine's addresses: %w", err)
	}
	var addresses []netip.Addr
	for _, a := range assigned {
		prefix, err := netip.ParsePrefix(a.String())
		if err == nil && !prefix.Addr().IsLoopback() {
			addresses = append(addresses, prefix.Addr())
		}
	}
	return addresses, nil
}

// setUpNetwork must be called in the view's own network namespace.
func setUpNetwork(o orders) error {
	const loopback = 1 // its index in every namespace
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	err = send(socket, unix.RTM_SETLINK, unix.IfInfomsg{Index: loopback, Flags: unix.IFF_UP, Change: unix.IFF_UP}, nil)
	if err != nil {
		return err
	}
	for _, address := range o.Addresses {
		request := struct {
			unix.IfAddrmsg
			unix.RtAttr
		}{
			unix.IfAddrmsg{Family: unix.AF_INET6, Prefixlen: uint8(address.BitLen()), Flags: unix.IFA_F_NODAD, Index: loopback},
			unix.RtAttr{Len: uint16(unix.SizeofRtAttr + address.BitLen()/8), Type: unix.IFA_LOCAL},
		}
		if address.Is4() {
			request.Family = unix.AF_INET
		}
		if err := send(socket, unix.RTM_NEWADDR, request, address.AsSlice()); err != nil {
			return err
		}
	}
	if o.AnyAddress {
		for _, family := range []string{"ipv4", "ipv6"} {
			// The kernel may lack the family, and a container may not set this.
			_ = os.WriteFile("/proc/sys/net/"+family+"/ip_nonlocal_bind", []byte("1"), 0)
		}
	}
	return nil
}

// send makes one rtnetlink request, which the kernel carries out before it returns.
func send[Request any](socket int, kind uint16, request Request, payload []byte) error {
	length := unix.SizeofNlMsghdr + binary.Size(request) + len(payload)
	message, err := binary.Append(nil, binary.NativeEndian, struct {
		Header  unix.NlMsghdr
		Request Request
	}{unix.NlMsghdr{Len: uint32(length), Type: kind, Flags: unix.NLM_F_REQUEST | unix.NLM_F_CREATE}, request})
	if err != nil {
		return err
	}
	return unix.Sendto(socket, append(message, payload...), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK})
}

// unreachedCounters are the kernel's counts of packets with no route, and of connections to a closed port.
var unreachedCounters = []string{"OutNoRoutes", "NoPorts", "AttemptFails", "Ip6OutNoRoutes", "Udp6NoPorts"}

// countUnreached adds up those counters for the view's network.
func countUnreached() int {
	total := 0
	add := func(name, value string) {
		if slices.Contains(unreachedCounters, name) {
			count, _ := strconv.Atoi(value) // The kernel writes only numbers.
			total += count
		}
	}
	// This file has a line of names, then a line of their values.
	rows := fieldsByLine("/proc/net/snmp")
	for i := 0; i+1 < len(rows); i += 2 {
		for column := range min(len(rows[i]), len(rows[i+1])) {
			add(rows[i][column], rows[i+1][column])
		}
	}
	for _, row := range fieldsByLine("/proc/net/snmp6") {
		if len(row) == 2 {
			add(row[0], row[1])
		}
	}
	return total
}

func fieldsByLine(path string) [][]string {
	content, _ := os.ReadFile(path) // A kernel without the protocol has no such file.
	var rows [][]string
	for line := range strings.Lines(string(content)) {
		rows = append(rows, strings.Fields(line))
	}
	return rows
}

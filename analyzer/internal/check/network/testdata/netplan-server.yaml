network:
  version: 2
  renderer: networkd
  ethernets:
    eno1:
      match:
        macaddress: "52:54:00:12:34:56"
      set-name: eno1
      mtu: 9000
    eno2:
      dhcp4: false
      optional: true
      link-local: [ipv6]
    eno3:
      wakeonlan: true
  bonds:
    bond0:
      interfaces: [eno1, eno2]
      parameters:
        mode: active-backup
        primary: eno1
        mii-monitor-interval: 100
        arp-ip-targets: [192.0.2.1]
  vlans:
    vlan10:
      id: 10
      link: bond0
      addresses:
        - 192.0.2.10/24
        - "2001:db8::10/64"
      nameservers:
        search: [example.org]
        addresses: [192.0.2.53, "2001:db8::53"]
      routes:
        - to: default
          via: 192.0.2.1
        - to: 198.51.100.0/24
          via: 192.0.2.2
          metric: 100
          on-link: true
          table: 7
        - to: 203.0.113.0/24
          type: blackhole
      routing-policy:
        - from: 192.0.2.0/24
          table: 7
  bridges:
    br0:
      interfaces:
        - eno3
      macaddress: "52:54:00:ab:cd:ef"
      parameters:
        stp: false
        forward-delay: 4
        path-cost:
          eno3: 50

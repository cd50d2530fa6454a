network:
  version: 2
  ethernets:
    all:
      match:
        name: "en*"
      dhcp4: true
      dhcp6: true
      dhcp-identifier: mac
      dhcp4-overrides:
        use-dns: false
        route-metric: 200
      dhcp6-overrides:
        use-dns: false
        route-metric: 200
    usb0:
      activation-mode: manual
      accept-ra: no
      gateway4: 192.0.2.1
      addresses:
        - 192.0.2.7/24:
            label: "usb0:1"
            lifetime: 0
  wifis:
    wlan0:
      dhcp4: yes
      access-points:
        "home net":
          password: "a long enough phrase"
          band: 5GHz
        work:
          hidden: true
          auth:
            key-management: eap
            method: peap
            identity: alice
            password: "another phrase"
  vrfs:
    blue:
      table: 20
      interfaces: [usb0]

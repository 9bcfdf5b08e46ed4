# The container's network for each value of PANTER_NETWORK. compose.yaml chooses one.
services:
  network-0:
    environment:
      PANTER_NETWORK: "0"

  network-1:
    # The discovery of ROS and Gazebo uses multicast, which does not leave Docker's own network.
    network_mode: host
    environment:
      PANTER_NETWORK: "1"
      # Fast DDS would use shared memory for nodes on the host, which cannot open the container's.
      FASTDDS_BUILTIN_TRANSPORTS: UDPv4
      # These have no value here, so the host's values are passed on.
      ROS_DOMAIN_ID:
      IGN_PARTITION:
      GZ_PARTITION:

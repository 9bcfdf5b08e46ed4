<?xml version="1.0" encoding="UTF-8"?>
<!-- These settings keep Jazzy's Fast DDS on this machine. Its only transport is UDP on loopback.
     fast_dds.xml explains the buffer, the wait of a service, and why there is no shared memory. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>panter_loopback</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>4194304</receiveBufferSize>
      <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>

  <participant profile_name="panter" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports><transport_id>panter_loopback</transport_id></userTransports>
    </rtps>
  </participant>

  <publisher profile_name="service">
    <qos><reliability><max_blocking_time><sec>5</sec></max_blocking_time></reliability></qos>
  </publisher>
</profiles>

<?xml version="1.0" encoding="UTF-8"?>
<!-- These settings keep Fast DDS working on a busy machine. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <!--
  With shared memory, two processes sometimes never find each other, and a topic stays silent.
  ROS_LOCALHOST_ONLY=1 always adds that transport, so a profile cannot remove it. But a process
  is reached only at the locators (addresses) that it announces, and all of these are UDP.
  An empty locator stands for the standard port on each interface that is allowed.
  -->
  <participant profile_name="panter" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList>
        <locator><udpv4/></locator>
      </defaultUnicastLocatorList>
      <!-- A camera image or a point cloud must fit. Linux limits this to net.core.rmem_max. -->
      <listenSocketBufferSize>4194304</listenSocketBufferSize>
      <builtin>
        <metatrafficUnicastLocatorList>
          <locator><udpv4/></locator>
        </metatrafficUnicastLocatorList>
        <metatrafficMulticastLocatorList>
          <locator><udpv4><address>239.255.0.1</address></udpv4></locator>
        </metatrafficMulticastLocatorList>
      </builtin>
    </rtps>
  </participant>

  <!--
  A service drops its reply if it has not discovered the client within this time, which is 0.1 s
  by default. Nav2's lifecycle manager then waits for ever.
  -->
  <publisher profile_name="service">
    <qos>
      <reliability>
        <max_blocking_time><sec>5</sec></max_blocking_time>
      </reliability>
    </qos>
  </publisher>
</profiles>

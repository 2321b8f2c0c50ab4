<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS for the process that publishes images. It adds no network transport, so it never widens
  or narrows discovery.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <!-- The default 512 kB is less than one image, which then pushes out unread messages. -->
    <transport_descriptor>
      <transport_id>large_images</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="dms_camera" is_default_profile="true">
    <rtps>
      <!-- So that a node that has been respawned is soon found, as in fastdds_nodes.xml. -->
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
      <userTransports><transport_id>large_images</transport_id></userTransports>
    </rtps>
  </participant>
  <!-- A lost message holds up those behind it until the next heartbeat, by default for 3 s. -->
  <publisher profile_name="dms_camera_topics" is_default_profile="true">
    <times>
      <heartbeatPeriod><sec>0</sec><nanosec>100000000</nanosec></heartbeatPeriod>
    </times>
  </publisher>
</profiles>

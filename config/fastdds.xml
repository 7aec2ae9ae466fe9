<?xml version="1.0" encoding="UTF-8"?>
<!-- Our nodes take data by UDP only. bbd_controller/ros/rclpy_init.py says why. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="bbd_controller" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList>
        <locator><udpv4/></locator>
      </defaultUnicastLocatorList>
    </rtps>
  </participant>
  <!-- Or each place in a queue would keep the size of the largest message that it has held. -->
  <data_writer profile_name="bbd_writer" is_default_profile="true">
    <historyMemoryPolicy>DYNAMIC</historyMemoryPolicy>
    <qos><data_sharing><kind>OFF</kind></data_sharing></qos>
  </data_writer>
  <data_reader profile_name="bbd_reader" is_default_profile="true">
    <historyMemoryPolicy>DYNAMIC</historyMemoryPolicy>
    <qos><data_sharing><kind>OFF</kind></data_sharing></qos>
  </data_reader>
</profiles>

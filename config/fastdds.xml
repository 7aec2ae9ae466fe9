<?xml version="1.0" encoding="UTF-8"?>
<!-- Our nodes take data by UDP only. bbd_controller/ros/transport.py says why. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="bbd_controller" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList>
        <locator><udpv4/></locator>
      </defaultUnicastLocatorList>
    </rtps>
  </participant>
</profiles>

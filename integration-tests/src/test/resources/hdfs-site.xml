<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- With one DataNode, closing a file often has to ask twice, and by default waits 400 ms between. -->
  <property>
    <name>dfs.client.block.write.locateFollowingBlock.initial.delay.ms</name>
    <value>2</value>
  </property>
  <property>
    <name>dfs.client.block.write.locateFollowingBlock.retries</name>
    <value>14</value>
  </property>
</configuration>

<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="things" tilewidth="16" tileheight="16" tilecount="4" columns="4">
 <image source="things.png" width="64" height="16"/>
 <tile id="1" type="post">
  <properties>
   <property name="wood" value="oak"/>
   <property name="lit" type="bool" value="false"/>
  </properties>
  <objectgroup>
   <object id="1" x="0" y="0" width="8" height="4"/>
  </objectgroup>
 </tile>
 <tile id="2">
  <properties>
   <property name="collision" type="bool" value="true"/>
  </properties>
 </tile>
</tileset>

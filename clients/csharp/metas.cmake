# Writes a .meta file for all in the folder `package`: Unity ignores whatever in a package has none.
# A GUID follows from the path, so that scenes keep their scripts from one release to the next.

set(plugin [[
PluginImporter:
  serializedVersion: 2
  isPreloaded: 0
  isOverridable: 0
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {}
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: x86_64
        DefaultValueInitialized: true
        OS: @system@
  - first:
      Standalone: @player@
    second:
      enabled: 1
      settings:
        CPU: x86_64
]])

file(GLOB_RECURSE paths LIST_DIRECTORIES true RELATIVE ${package} ${package}/*)
list(FILTER paths EXCLUDE REGEX "\\.meta$")
foreach(path ${paths})
    string(MD5 guid "org.throng.client/${path}")
    set(importer "")
    if(IS_DIRECTORY ${package}/${path})
        set(importer "folderAsset: yes\n")
    elseif(path MATCHES "^Plugins/(Linux|Windows)/")
        set(system ${CMAKE_MATCH_1})
        string(REPLACE Windows Win player ${system}64)
        set(importer "${plugin}")
    endif()
    file(CONFIGURE OUTPUT ${package}/${path}.meta
         CONTENT "fileFormatVersion: 2\nguid: ${guid}\n${importer}" @ONLY)
endforeach()

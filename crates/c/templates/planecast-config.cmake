# Defines planecast::planecast, which is shared, and planecast::static, if the package has them.
get_filename_component(_planecast_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET planecast::planecast AND NOT "@SHARED@" STREQUAL "")
  add_library(planecast::planecast SHARED IMPORTED)
  set_target_properties(planecast::planecast PROPERTIES
    IMPORTED_LOCATION "${_planecast_root}/lib/@SHARED@"
    INTERFACE_INCLUDE_DIRECTORIES "${_planecast_root}/include")
  if(WIN32)
    set_target_properties(planecast::planecast PROPERTIES
      IMPORTED_IMPLIB "${_planecast_root}/lib/@IMPORT@")
  endif()
endif()

if(NOT TARGET planecast::static AND NOT "@STATIC@" STREQUAL "")
  add_library(planecast::static STATIC IMPORTED)
  set_target_properties(planecast::static PROPERTIES
    IMPORTED_LOCATION "${_planecast_root}/lib/@STATIC@"
    INTERFACE_INCLUDE_DIRECTORIES "${_planecast_root}/include"
    INTERFACE_LINK_LIBRARIES "@SYSTEM_LIST@")
endif()

unset(_planecast_root)

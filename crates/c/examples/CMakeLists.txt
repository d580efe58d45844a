cmake_minimum_required(VERSION 3.16)
project(first C)
find_package(planecast 0.2 REQUIRED)

if(TARGET planecast::planecast)
  add_executable(first first.c)
  target_link_libraries(first PRIVATE planecast::planecast)
endif()

if(TARGET planecast::static)
  add_executable(first_static first.c)
  target_link_libraries(first_static PRIVATE planecast::static)
endif()

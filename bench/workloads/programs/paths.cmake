# SPDX-License-Identifier: MIT
# The string and list work of a large project's configuration step.
function(add_source number)
  math(EXPR folder "${number} % 97")
  set(path "source/folder${folder}/file${number}.c")
  get_filename_component(name "${path}" NAME_WE)
  string(REGEX REPLACE "^source/(.*)c$" "objects/\\1o" object "${path}")
  set_property(GLOBAL APPEND PROPERTY "folder${folder}" "${name}=${object}")
endfunction()

foreach(number RANGE 13000)
  add_source(${number})
endforeach()
get_property(objects GLOBAL PROPERTY folder1)
list(SORT objects)
message(STATUS "${objects}")

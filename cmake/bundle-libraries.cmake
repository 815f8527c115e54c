# Runs when a wheel is made. It copies the shared libraries that `program` needs, but for the
# system's own, into `library_dir`. Their licences, and those of the packages that own the headers
# in `compiled_in`, go into `licence_dir`.
#
# They stay shared because some are under the LGPL, which wants a user to be able to replace them.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld[-.0-9]" "^lib(c|m|mvec|dl|rt|pthread|stdc\\+\\+|gcc_s)\\.so")

foreach(library IN LISTS libraries)
  # A wheel can't hold symbolic links, so the file itself takes the name that is looked for.
  get_filename_component(name "${library}" NAME)
  file(REAL_PATH "${library}" file)
  file(INSTALL "${file}" DESTINATION "${library_dir}" RENAME "${name}")
endforeach()

file(MAKE_DIRECTORY "${licence_dir}")
set(sources "")
foreach(part IN LISTS libraries compiled_in)
  file(REAL_PATH "${part}" file)
  execute_process(COMMAND dpkg-query --search "${file}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^([^: ]+)[^ ]*: " owner "${owner}")
  set(package "${CMAKE_MATCH_1}")
  set(notice /usr/share/doc/${package}/copyright)
  if(NOT owner OR NOT EXISTS "${notice}")
    message(WARNING "Found no licence for ${part}: add it before you pass this wheel on.")
    continue()
  endif()
  file(COPY_FILE "${notice}" "${licence_dir}/${package}.txt")

  # Debian's notices refer to the common licences, and don't repeat them.
  file(READ "${notice}" text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" common "${text}")
  foreach(licence IN LISTS common)
    get_filename_component(name "${licence}" NAME)
    if(EXISTS "${licence}")
      file(COPY_FILE "${licence}" "${licence_dir}/${name}")
    endif()
  endforeach()

  string(REGEX REPLACE ": $" "" owner "${owner}")
  execute_process(COMMAND dpkg-query --show [[--showformat=${source:Package}=${source:Version}]]
    "${owner}" OUTPUT_VARIABLE source COMMAND_ERROR_IS_FATAL ANY)
  get_filename_component(name "${part}" NAME)
  string(APPEND sources "${name}: see ${package}.txt, and apt-get source ${source}\n")
endforeach()
file(WRITE "${licence_dir}/README.txt"
  "The tarn command uses these libraries, each under its own licence. Those in ../lib are\n"
  "unmodified copies of the packages' files, and you may replace them.\n\n${sources}")

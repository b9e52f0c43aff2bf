# find_package(CudaTidy) gives the programs, as CudaTidy::cuda-tidy and
# CudaTidy::cuda-tidy-clangd, the plugin, if it is installed, as
# CudaTidy::plugin, and
#
#   cuda_tidy(TARGET [EXCLUDE_FROM_ALL] [FAIL_ON GLOB...] [OPTIONS OPTION...])
#
# That adds the target TARGET-cuda-tidy, with one rule for each CUDA source of
# TARGET. Findings are warnings, but for the checks that FAIL_ON names.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(CudaTidy_FOUND FALSE)
  set(CudaTidy_NOT_FOUND_MESSAGE "cuda_tidy() needs CMake 3.20 or later")
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)
include(${CMAKE_CURRENT_LIST_DIR}/CudaTidyTargets.cmake)

function(cuda_tidy TARGET)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "EXCLUDE_FROM_ALL" "" "FAIL_ON;OPTIONS")
  if(DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cuda_tidy: unknown arguments: ${ARG_UNPARSED_ARGUMENTS}")
  elseif(NOT TARGET ${TARGET})
    message(FATAL_ERROR "cuda_tidy: '${TARGET}' is not a target")
  elseif(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "cuda_tidy: ${CMAKE_GENERATOR} writes no compile_commands.json")
  endif()
  set_property(TARGET ${TARGET} PROPERTY EXPORT_COMPILE_COMMANDS ON)

  set(Gate --warn-only)
  if(ARG_FAIL_ON)
    list(JOIN ARG_FAIL_ON "," Failing)
    set(Gate "--fail-on=-*,${Failing}")
  endif()
  set_property(TARGET ${TARGET} PROPERTY CUDA_TIDY_OPTIONS ${Gate} ${ARG_OPTIONS})
  # At the end of the folder, so that sources added after this call count.
  cmake_language(EVAL CODE
    "cmake_language(DEFER CALL _cuda_tidy_add_rules [[${TARGET}]] ${ARG_EXCLUDE_FROM_ALL})")
endfunction()

function(_cuda_tidy_sources TARGET RESULT)
  get_property(Sources TARGET ${TARGET} PROPERTY SOURCES)
  get_property(SourceFolder TARGET ${TARGET} PROPERTY SOURCE_DIR)
  get_property(BinaryFolder TARGET ${TARGET} PROPERTY BINARY_DIR)
  string(GENEX_STRIP "${Sources}" Plain)
  string(REGEX MATCH "\\$<[^;]*\\.cu[>;]" Conditional "${Sources}")
  if(Conditional)
    message(WARNING "cuda_tidy: a source of '${TARGET}' in a generator expression is not linted")
  endif()

  set(Found "")
  foreach(Source IN LISTS Plain)
    get_filename_component(File "${Source}" ABSOLUTE BASE_DIR "${SourceFolder}")
    if(NOT EXISTS "${File}")
      get_filename_component(File "${Source}" ABSOLUTE BASE_DIR "${BinaryFolder}")
    endif()
    get_property(Language SOURCE "${File}" TARGET_DIRECTORY ${TARGET} PROPERTY LANGUAGE)
    get_property(IsHeader SOURCE "${File}" TARGET_DIRECTORY ${TARGET} PROPERTY HEADER_FILE_ONLY)
    if(Language STREQUAL "CUDA" AND NOT IsHeader)
      list(APPEND Found "${File}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES Found)
  set(${RESULT} "${Found}" PARENT_SCOPE)
endfunction()

function(_cuda_tidy_add_rules TARGET EXCLUDED)
  _cuda_tidy_sources(${TARGET} Sources)
  if(NOT Sources)
    message(FATAL_ERROR "cuda_tidy: '${TARGET}' has no CUDA source")
  endif()
  get_property(Options TARGET ${TARGET} PROPERTY CUDA_TIDY_OPTIONS)
  set(Folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${TARGET}-cuda-tidy.dir")

  # CMake writes its database at every configure; this copy changes with the flags.
  set(Database "${CMAKE_BINARY_DIR}/compile_commands.json")
  add_custom_command(OUTPUT "${Folder}/flags.json"
    COMMAND ${CMAKE_COMMAND} -E copy_if_different "${Database}" "${Folder}/flags.json"
    DEPENDS "${Database}" COMMENT "" VERBATIM)

  foreach(Source IN LISTS Sources)
    file(RELATIVE_PATH Name "${CMAKE_SOURCE_DIR}" "${Source}")
    string(MD5 Stamp "${Name}")
    set(Stamp "${Folder}/${Stamp}")
    add_custom_command(OUTPUT "${Stamp}"
      COMMAND CudaTidy::cuda-tidy -p "${Database}" "--depfile=${Stamp}.d" ${Options} "${Source}"
      COMMAND ${CMAKE_COMMAND} -E touch "${Stamp}"
      DEPENDS "${Source}" "${Folder}/flags.json" CudaTidy::cuda-tidy
      DEPFILE "${Stamp}.d"
      COMMENT "Linting ${Name}" VERBATIM)
    list(APPEND Stamps "${Stamp}")
  endforeach()

  add_custom_target(${TARGET}-cuda-tidy ALL DEPENDS ${Stamps})
  set_property(TARGET ${TARGET}-cuda-tidy PROPERTY EXCLUDE_FROM_ALL ${EXCLUDED})
  # They may generate headers.
  get_property(Prerequisites TARGET ${TARGET} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  if(Prerequisites)
    add_dependencies(${TARGET}-cuda-tidy ${Prerequisites})
  endif()
endfunction()

cmake_policy(POP)

# cuda_tidy_embed(TARGET FUNCTION FOLDER GLOB...) builds the files in FOLDER that
# match a GLOB into TARGET. Its sources declare
#
#   llvm::ArrayRef<cudatidy::EmbeddedFile> cudatidy::FUNCTION();
#
# Run as a script, this file writes the definition.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(cuda_tidy_embed TARGET FUNCTION FOLDER)
    list(TRANSFORM ARGN PREPEND ${FOLDER}/ OUTPUT_VARIABLE Globs)
    file(GLOB_RECURSE Files CONFIGURE_DEPENDS ${Globs})
    set(Output ${CMAKE_CURRENT_BINARY_DIR}/${FUNCTION}.cpp)
    add_custom_command(OUTPUT ${Output}
      COMMAND ${CMAKE_COMMAND} -DFUNCTION=${FUNCTION} -DFOLDER=${FOLDER}
        "-DFILES=${Files}" -DOUTPUT=${Output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${Files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    target_sources(${TARGET} PRIVATE ${Output})
  endfunction()
  return()
endif()

set(Entries "")
foreach(File IN LISTS FILES)
  file(RELATIVE_PATH Name ${FOLDER} ${File})
  file(SIZE ${File} Size)
  file(READ ${File} Bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" Bytes "${Bytes}")
  string(APPEND Entries "    {\"${Name}\", {\"${Bytes}\", ${Size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"tool/support/Embedded.h\"
#include <vector>
namespace cudatidy {
llvm::ArrayRef<EmbeddedFile> ${FUNCTION}() {
  static const std::vector<EmbeddedFile> Files = {
${Entries}  };
  return Files;
}
} // namespace cudatidy
")

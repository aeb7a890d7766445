pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
# Its single-threaded build, so that no run starts a thread.
find_path(BLIS_INCLUDE_DIR blis.h PATH_SUFFIXES blis-serial blis REQUIRED)
find_library(BLIS_LIBRARY blis PATH_SUFFIXES blis-serial REQUIRED)

tessera_library(operators DIRS .
  PUBLIC Boost::headers fmt::fmt
  PRIVATE PkgConfig::YAML ${BLIS_LIBRARY})

# At -O2, GCC leaves a loop of unknown length scalar.
set_source_files_properties(
  tensor/elements.cpp library/arithmetic.cpp library/activations.cpp library/reduce.cpp
  library/pools.cpp library/convolution.cpp product/partial_sums.cpp semiring/semiring.cpp
  PROPERTIES COMPILE_OPTIONS
  "-fno-math-errno;-fno-trapping-math;-ftree-vectorize")
target_include_directories(tessera_operators SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR} ${BLIS_INCLUDE_DIR})

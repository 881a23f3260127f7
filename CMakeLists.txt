cmake_minimum_required(VERSION 3.20)
project(fleetcast VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Finds the cheapest way to get GPUs for LLM traffic")

option(FLEETCAST_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FLEETCAST_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(FLEETCAST_FUZZ "Build the libFuzzer targets, which need clang; see tools/fuzz" OFF)
option(FLEETCAST_LTO "Optimize across files; off, it links faster" ON)
option(FLEETCAST_REQUIRE_CHART_JS "Stop if Chart.js is missing, where a warning would go unseen" OFF)
option(FLEETCAST_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Assertions stay on in release builds: stopping is better than a wrong number.
# Line numbers are enough for a backtrace or a profile; the build type Debug has variables too.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")

# Fused multiply-add would make results depend on the processor.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
                    -Wno-missing-field-initializers -Wno-format-nonliteral -Wno-format-truncation -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE FLEETCAST_VERSION="${PROJECT_VERSION}")
# It tells one build's saved runs from another's.
add_link_options(LINKER:--build-id)
if(FLEETCAST_WERROR)
  add_compile_options(-Werror)
endif()
if(FLEETCAST_SANITIZE OR FLEETCAST_FUZZ)
  add_compile_options(-O1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(FLEETCAST_FUZZ)
  # clang counts NULL + 0, the end of an empty array, as an overflow.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow -Wno-unknown-warning-option)
endif()

if(FLEETCAST_SANITIZE_THREADS)
  add_compile_options(-O1 -fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()

# The request path crosses several files, so it gains from inlining across them.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_optimize_whole_program)

# Without this, an HDF5 from a conda environment on PATH wins silently.
set(HDF5_NO_FIND_PACKAGE_CONFIG_FILE ON)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(GSL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(CURL 7.85 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)

function(embed type symbol header)
  add_custom_command(
    OUTPUT ${symbol}.c
    COMMAND ${CMAKE_COMMAND} "-DFILES=${ARGN}" -DTYPE=${type} -DSYMBOL=${symbol} -DHEADER=${header}
            -DOUTPUT=${symbol}.c -P ${PROJECT_SOURCE_DIR}/tools/cmake/embed.cmake
    DEPENDS ${ARGN} tools/cmake/embed.cmake
    VERBATIM)
endfunction()

file(GLOB catalog_files CONFIGURE_DEPENDS models/catalog/*.yaml)
embed(fc_catalog_file fc_catalog_files models/catalog/files.h ${catalog_files})

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS models/*.c sim/*.c)
add_library(libfleetcast STATIC ${library_sources} fc_catalog_files.c)
set_target_properties(libfleetcast PROPERTIES OUTPUT_NAME fleetcast POSITION_INDEPENDENT_CODE ON)
target_compile_options(libfleetcast PRIVATE -fno-semantic-interposition)
target_include_directories(libfleetcast PUBLIC ${PROJECT_SOURCE_DIR})
set(dependencies GSL::gsl PkgConfig::YAML hdf5::hdf5_hl hdf5::hdf5 ZLIB::ZLIB PkgConfig::YAJL SQLite::SQLite3
                 CURL::libcurl PkgConfig::ARCHIVE PkgConfig::ICU PkgConfig::GLIB PkgConfig::EXPAT ${CMAKE_DL_LIBS}
                 Threads::Threads m)
target_link_libraries(libfleetcast PUBLIC ${dependencies})

# Only one file sees DuckDB's prefix, so that nothing else in a conda environment replaces the system's libraries.
set(FLEETCAST_DUCKDB "" CACHE PATH "Where DuckDB is installed, if not with the system's libraries; it reads Parquet")
find_library(FLEETCAST_DUCKDB_LIBRARY duckdb HINTS ${FLEETCAST_DUCKDB} PATH_SUFFIXES lib)
find_path(FLEETCAST_DUCKDB_HEADERS duckdb.h HINTS ${FLEETCAST_DUCKDB} PATH_SUFFIXES include)
if(FLEETCAST_DUCKDB_LIBRARY AND FLEETCAST_DUCKDB_HEADERS)
  set_source_files_properties(sim/input/text/columns/parquet.c PROPERTIES
    COMPILE_OPTIONS "-idirafter${FLEETCAST_DUCKDB_HEADERS}"
    COMPILE_DEFINITIONS FLEETCAST_DUCKDB_LIBRARY="${FLEETCAST_DUCKDB_LIBRARY}")
else()
  message(STATUS "Without DuckDB, Parquet files will be refused: see docs/install.md")
endif()

find_file(FLEETCAST_CHART_JS NAMES chart.min.js chart.umd.js PATHS /usr/share/javascript/chart.js
          DOC "Chart.js 3 or 4 as one script, which `fleetcast report` puts in its pages")
file(GLOB page_files CONFIGURE_DEPENDS tools/report/*)
if(FLEETCAST_CHART_JS)
  file(STRINGS ${FLEETCAST_CHART_JS} chart_js_banner REGEX "Chart\\.js v[34]\\." LIMIT_COUNT 1)
endif()
if(chart_js_banner)
  configure_file(${FLEETCAST_CHART_JS} chart.js COPYONLY)
  list(APPEND page_files ${PROJECT_BINARY_DIR}/chart.js)
elseif(FLEETCAST_REQUIRE_CHART_JS)
  message(FATAL_ERROR "Chart.js 3 or 4 is missing: see docs/install.md")
else()
  message(WARNING "Without Chart.js 3 or 4, `fleetcast report` will not work: see docs/install.md")
endif()
embed(fc_page_file fc_page_files tools/cli/page/page_files.h ${page_files})

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS tools/cli/*.c)
add_executable(fleetcast ${command_sources} fc_page_files.c)
target_link_libraries(fleetcast PRIVATE libfleetcast)
if(FLEETCAST_LTO AND can_optimize_whole_program AND CMAKE_C_COMPILER_ID STREQUAL "GNU"
   AND NOT FLEETCAST_SANITIZE AND NOT FLEETCAST_SANITIZE_THREADS)
  # Fat objects let the tests, and other programs, link the library quickly and with any compiler.
  target_compile_options(libfleetcast PRIVATE -flto -ffat-lto-objects)
  set(whole_program_link -flto=auto)
  target_link_options(fleetcast PRIVATE ${whole_program_link})
  set(quick_link -fno-lto)
endif()

pkg_check_modules(CMOCKA QUIET cmocka)
option(BUILD_TESTING "Build the unit tests, which need cmocka" ${CMOCKA_FOUND})

include(tools/cmake/install.cmake)

# A program for tests or measurements, linked to the library and to any further arguments.
function(add_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE libfleetcast ${ARGN})
  target_link_options(${name} PRIVATE ${quick_link})
endfunction()

# tools/bench builds these when it needs them. The tests' build has them too, so that they keep up.
add_program(flow_check tools/benchmarks/flow_check.c)
add_program(replay_commitments tools/validation/replay_commitments.c)
add_executable(flow_prototype tools/benchmarks/flow_prototype.c)
target_link_libraries(flow_prototype PRIVATE GSL::gsl m)
add_executable(bare_loop tools/benchmarks/bare_loop.c)
target_link_libraries(bare_loop PRIVATE GSL::gsl m)
if(NOT BUILD_TESTING)
  set_target_properties(bare_loop flow_check flow_prototype replay_commitments PROPERTIES EXCLUDE_FROM_ALL TRUE)
endif()

if(BUILD_TESTING)
  enable_testing()
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
  add_executable(example tools/example/headroom.c)
  target_link_libraries(example PRIVATE shared m)
  add_test(NAME example COMMAND example ${PROJECT_SOURCE_DIR}/tools/example/headroom.yaml example.h5)
  add_program(score_runs tools/validation/score_runs.c)
  add_program(answer_queries tests/e2e/answer_queries.c)
  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/unit/test_*.c)
  foreach(source ${test_sources})
    get_filename_component(name ${source} NAME_WE)
    add_program(${name} ${source} PkgConfig::CMOCKA)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()

# Without FLEETCAST_FUZZ they are only compiled, so that they keep up with the library.
if(BUILD_TESTING OR FLEETCAST_FUZZ)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.c)
  add_library(fuzz_objects OBJECT ${fuzz_sources})
  target_link_libraries(fuzz_objects PUBLIC libfleetcast)
endif()
if(FLEETCAST_FUZZ)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_objects)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()

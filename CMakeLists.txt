cmake_minimum_required(VERSION 3.25)
project(dejaroc VERSION 0.1.0 LANGUAGES C CXX)

option(DEJAROC_TESTS "Build the unit tests" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# The runner mostly waits, and -O1 builds in two thirds of the time.
set(CMAKE_CXX_FLAGS_RELEASE "-O1")
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_path(UTF8_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
include_directories(src)
include_directories(SYSTEM ${UTF8_INCLUDE_DIR})

# One library for each folder of src/; scripts/check_floors.py keeps their includes pointing down.
function(add_floor name)
  file(GLOB sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  add_library(dejaroc_${name} STATIC ${sources})
  target_link_libraries(dejaroc_${name} PUBLIC ${ARGN})
endfunction()

add_floor(sys fmt::fmt PkgConfig::ARCHIVE PkgConfig::XXHASH PkgConfig::ZSTD Threads::Threads)
add_floor(model dejaroc_sys)
add_floor(codec dejaroc_model nlohmann_json::nlohmann_json)
add_floor(judge dejaroc_model PkgConfig::RE2)
add_floor(dejagnu dejaroc_model PkgConfig::RE2)
add_floor(host dejaroc_model)
add_floor(runner dejaroc_dejagnu dejaroc_host dejaroc_judge)
add_floor(store dejaroc_codec dejaroc_judge SQLiteCpp SQLite::SQLite3)
add_floor(report dejaroc_codec dejaroc_judge pugixml::pugixml)
add_floor(cluster dejaroc_codec dejaroc_judge)
add_floor(app dejaroc_cluster dejaroc_report dejaroc_runner dejaroc_store)
add_floor(cli dejaroc_app)
set_source_files_properties(src/app/version.cpp PROPERTIES COMPILE_DEFINITIONS DEJAROC_VERSION="${PROJECT_VERSION}")

add_executable(dejaroc src/cli/main.cpp)
target_link_libraries(dejaroc PRIVATE dejaroc_cli)
set_target_properties(dejaroc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

# It starts once for every attempt, under the LD_LIBRARY_PATH of the tree under test.
add_executable(dejaroc-supervisor src/sys/supervisor_main.cpp src/sys/process_tree.cpp)
target_link_options(dejaroc-supervisor PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(dejaroc-supervisor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/dejaroc)
add_dependencies(dejaroc dejaroc-supervisor)

# The build tree is laid out as an installed prefix, so the program finds its files in one way only.
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/bin ${CMAKE_BINARY_DIR}/share/dejaroc)
foreach(folder harness testsuites xfail)
  file(CREATE_LINK ${CMAKE_SOURCE_DIR}/${folder} ${CMAKE_BINARY_DIR}/share/dejaroc/${folder} SYMBOLIC)
endforeach()
foreach(name test_rocgdb test_rocr-debug-agent)
  file(CREATE_LINK dejaroc ${CMAKE_BINARY_DIR}/bin/${name} SYMBOLIC)
endforeach()

# For the benchmarks; `scripts/build fill_database` makes it.
add_executable(fill_database EXCLUDE_FROM_ALL bench/fill_database.cpp)
target_link_libraries(fill_database PRIVATE dejaroc_store)

include(cmake/install.cmake)

if(DEJAROC_TESTS)
  add_subdirectory(tests/unit)
endif()

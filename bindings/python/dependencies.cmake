# A wheel needs no library of the system's, so Jansson is linked into the command, under the name
# that pkg-config gives it elsewhere. What the machine lacks is downloaded.
include(FetchContent)

# Sets NAME_SOURCE_DIR. There is no such subfolder, so the project's own CMake files are not run.
macro(download name repository tag)
    FetchContent_Declare(${name} GIT_REPOSITORY "https://github.com/${repository}.git"
                         GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(${name})
endmacro()

function(build_jansson)
    set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
    set(CMAKE_POLICY_DEFAULT_CMP0063 NEW)
    set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
    set(JANSSON_BUILD_DOCS OFF)
    set(JANSSON_EXAMPLES OFF)
    set(JANSSON_INSTALL OFF)
    set(JANSSON_WITHOUT_TESTS ON)
    download(jansson akheron/jansson v2.14)
    add_subdirectory("${jansson_SOURCE_DIR}" "${jansson_BINARY_DIR}" EXCLUDE_FROM_ALL)
    target_include_directories(jansson SYSTEM INTERFACE "${jansson_BINARY_DIR}/include")
endfunction()

find_library(GPUBLAS_JANSSON_LIBRARY libjansson.a DOC "Jansson, for a wheel's command")
find_path(GPUBLAS_JANSSON_INCLUDE_DIR jansson.h)
if(GPUBLAS_JANSSON_LIBRARY AND GPUBLAS_JANSSON_INCLUDE_DIR)
    add_library(jansson INTERFACE)
    target_link_libraries(jansson INTERFACE "${GPUBLAS_JANSSON_LIBRARY}")
    target_include_directories(jansson SYSTEM INTERFACE "${GPUBLAS_JANSSON_INCLUDE_DIR}")
else()
    build_jansson()
endif()
add_library(PkgConfig::jansson ALIAS jansson)

find_path(OpenCL_INCLUDE_DIR CL/cl_icd.h)
if(GPUBLAS_OPENCL AND NOT OpenCL_INCLUDE_DIR)
    download(opencl_headers KhronosGroup/OpenCL-Headers v2023.02.06)
    set(OpenCL_INCLUDE_DIR "${opencl_headers_SOURCE_DIR}")
endif()

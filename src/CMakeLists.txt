file(GLOB sources CONFIGURE_DEPENDS core/*.cpp ops/*.cpp api/*.cpp api/c/*.cpp api/cpp/*.cpp)
add_library(kiln SHARED ${sources})
target_include_directories(kiln PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(kiln PRIVATE kiln_internal ${CMAKE_DL_LIBS})

# cmake -DROOT=src -P SourceRules.cmake: keeps each dangerous construct in the one place that guards it. Unlike
# the emulator, this also reads what no test instantiates, and what nvcc builds.
file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/*)

function(confine construct home reason)
    set(found_at_home OFF)
    foreach(file IN LISTS files)
        file(STRINGS ${ROOT}/${file} lines REGEX "${construct}")
        if(lines AND file MATCHES "${home}")
            set(found_at_home ON)
        elseif(lines)
            message(SEND_ERROR "${file}: ${reason}:\n${lines}")
        endif()
    endforeach()
    if(NOT found_at_home)
        message(SEND_ERROR "No file named ${home} matches ${construct}, so the rule is out of date")
    endif()
endfunction()

confine("__(shfl|ballot|all|any|match|reduce)[a-z_]*\\(|__activemask|__syncwarp|FULL_MASK"
    "kernels/warp.cuh$" "shuffles and votes go through kernels/warp.cuh")
confine("(^|[^a-z_])asm[ (]|extern __shared__"
    "scalar/hardware.hpp$" "the emulator can replace only scalar/hardware.hpp")
confine("cusolverDn[A-Za-z]*_bufferSize"
    "library/solver.cpp$" "a cuSOLVER routine is called with its own query, through Calls")
# NVRTC compiles the kernels for the device. Anywhere else the number would be the build's.
confine("__CUDA_ARCH_LIST__|__CUDA_ARCH__ *[<>=!/]|[<>=] *__CUDA_ARCH__"
    "kernels/(warp|look_back|in_order|scatter).cuh$" "choose by Gpu::capability, not by the build's architecture")
confine("#include \"backend/cuda/kernels/(warp|look_back|in_order|scatter).cuh"
    "\\.cuh$" "only NVRTC may compile what depends on the architecture")

list(FILTER files INCLUDE REGEX "/(kernels|scalar)/")
confine("reinterpret_cast" "scalar/hardware.hpp$" "a wider access goes through hardware::asVector, which the emulator checks")

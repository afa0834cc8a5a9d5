#include <af/backend.h>
#include <af/device.h>

#include "mpi/wire.hpp"

namespace kiln::mpi {

int selectDevice(MPI_Comm comm) {
    constexpr Call call{"kiln::mpi::selectDevice"};
    Team& team = Team::of(comm, call.function);
    team.run(call, [&] {
        team.agree();
        MPI_Comm machine = MPI_COMM_NULL;
        int localRank = 0;
        check(MPI_Comm_split_type(team.comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
        check(MPI_Comm_rank(machine, &localRank));
        check(MPI_Comm_free(&machine));
        af::setDevice(localRank % af::getDeviceCount());
    });
    return af::getDevice();
}

void useNccl(MPI_Comm comm) {
    constexpr Call call{"kiln::mpi::useNccl"};
    Team& team = Team::of(comm, call.function);
    std::unique_ptr<Wire> nccl;
    team.run(call, [&] {
        if (af::getActiveBackend() != AF_BACKEND_CUDA)
            fail(Status::device, "its active backend is not CUDA, but NCCL needs a GPU for each rank");
        nccl = makeNcclWire(team);
    });
    team.nccl = std::move(nccl);
}

}  // namespace kiln::mpi

! task_graph.c in Fortran, for a program that starts MPI itself. StarPU ships its modules as source.
!
!   modules=$(pkg-config --variable=includedir starpu-1.3)/starpu/1.3
!   mpifort $modules/fstarpu_mod.f90 $modules/fstarpu_mpi_mod.f90 task_graph.f90 -o task_graph \
!       $(pkg-config --libs ramify-starpu)
!   mpirun -np 8 ./task_graph

module kernels
  use iso_c_binding
  use fstarpu_mod
  implicit none

  integer, parameter :: length = 2**16, steps = 8

contains

  recursive subroutine update(buffers, unused) bind(C)
    type(c_ptr), value, intent(in) :: buffers, unused
    real(c_double), pointer :: vector(:)
    integer :: i

    call c_f_pointer(fstarpu_vector_get_ptr(buffers, 0), vector, [length])
    do i = 1, length
      vector(i) = vector(i) + i
    end do
  end subroutine

  recursive subroutine add_up(buffers, unused) bind(C)
    type(c_ptr), value, intent(in) :: buffers, unused
    real(c_double), pointer :: vector(:), total

    call c_f_pointer(fstarpu_vector_get_ptr(buffers, 0), vector, [length])
    call c_f_pointer(fstarpu_variable_get_ptr(buffers, 1), total)
    total = total + sum(vector)
  end subroutine

end module

program task_graph
  use mpi
  use fstarpu_mpi_mod
  use kernels
  implicit none

  real(c_double), target :: values(length) = 0, total = 0
  integer(c_int), target :: world
  type(c_ptr) :: updater, adder, vector
  type(c_ptr), allocatable :: totals(:)
  integer :: granted, error, rank, ranks, owner, step

  ! Trees need this level. `ramify run` would raise a lower one.
  call MPI_Init_thread(MPI_THREAD_MULTIPLE, granted, error)
  if (fstarpu_init(C_NULL_PTR) /= 0) error stop 'fstarpu_init failed'
  if (fstarpu_mpi_init(0) /= 0) error stop 'fstarpu_mpi_init failed'
  world = fstarpu_mpi_world_comm()
  rank = fstarpu_mpi_world_rank()
  ranks = fstarpu_mpi_world_size()

  updater = fstarpu_codelet_allocate()
  call fstarpu_codelet_add_cpu_func(updater, c_funloc(update))
  call fstarpu_codelet_add_buffer(updater, FSTARPU_RW)
  adder = fstarpu_codelet_allocate()
  call fstarpu_codelet_add_cpu_func(adder, c_funloc(add_up))
  call fstarpu_codelet_add_buffer(adder, FSTARPU_R)
  call fstarpu_codelet_add_buffer(adder, FSTARPU_RW)

  call fstarpu_vector_data_register(vector, merge(0, -1, rank == 0), &
                                    merge(c_loc(values), C_NULL_PTR, rank == 0), length, c_sizeof(total))
  call fstarpu_mpi_data_register(vector, int(ranks, c_int64_t), 0)
  allocate (totals(0:ranks - 1))
  do owner = 0, ranks - 1
    call fstarpu_variable_data_register(totals(owner), merge(0, -1, rank == owner), &
                                        merge(c_loc(total), C_NULL_PTR, rank == owner), c_sizeof(total))
    call fstarpu_mpi_data_register(totals(owner), int(owner, c_int64_t), owner)
  end do

  call fstarpu_pause()
  do step = 1, steps
    call fstarpu_mpi_task_insert([c_loc(world), updater, FSTARPU_RW, vector, C_NULL_PTR])
    do owner = 0, ranks - 1
      call fstarpu_mpi_task_insert([c_loc(world), adder, FSTARPU_R, vector, FSTARPU_RW, totals(owner), &
                                    C_NULL_PTR])
    end do
  end do
  call fstarpu_resume()

  do owner = 0, ranks - 1
    call fstarpu_data_unregister(totals(owner))
  end do
  call fstarpu_data_unregister(vector)
  if (fstarpu_mpi_shutdown() /= 0) error stop 'fstarpu_mpi_shutdown failed'
  call fstarpu_codelet_free(updater)
  call fstarpu_codelet_free(adder)
  call fstarpu_shutdown()
  call MPI_Finalize(error)

  if (total /= length * (length + 1d0) / 2 * (steps * (steps + 1) / 2)) error stop 'the sum is WRONG'
  print '(a, i0, a)', 'rank ', rank, ': the sum is right'
end program

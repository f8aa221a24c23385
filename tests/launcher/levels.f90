! Prints the thread levels that the program is told, and starts StarPU-MPI.
program levels
  use iso_c_binding
  use mpi_f08
  implicit none
  interface
    integer(c_int) function starpu_init(conf) bind(c)
      import
      type(c_ptr), value :: conf
    end function
    integer(c_int) function starpu_mpi_init(argc, argv, starts_mpi) bind(c)
      import
      type(c_ptr), value :: argc, argv
      integer(c_int), value :: starts_mpi
    end function
    integer(c_int) function starpu_mpi_shutdown() bind(c)
      import
    end function
  end interface
  integer :: provided, queried

  call MPI_Init_thread(MPI_THREAD_SERIALIZED, provided)
  call MPI_Query_thread(queried)
  print '(a, 2(1x, i0))', 'told', provided, queried
  if (starpu_init(c_null_ptr) /= 0) error stop
  if (starpu_mpi_init(c_null_ptr, c_null_ptr, 0) /= 0) error stop
  if (starpu_mpi_shutdown() /= 0) error stop
  call MPI_Finalize()
end program

module settings
  implicit none
  integer :: iterations = 25
end module settings

subroutine scale(factor, total)
  implicit none
  integer, intent(in) :: factor
  integer, intent(inout) :: total
  total = total * factor ! in the subroutine
end subroutine scale

program values
  use settings
  implicit none
  type point
    integer :: x
    integer :: y
  end type point
  integer :: total
  integer :: grid(2, 3)
  integer :: shifted(-1:1)
  integer, allocatable :: heap(:)
  real(8) :: ratio
  complex :: wave
  logical :: ready
  character(len=5) :: word
  type(point) :: corner

  total = iterations
  grid = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  shifted = [7, 8, 9]
  allocate(heap(3))
  heap = [10, 20, 30]
  ratio = 0.25d0
  wave = (1.5, -2.0)
  ready = .true.
  word = 'hello'
  corner = point(3, 4)
  call scale(2, total) ! all values set
  deallocate(heap)
end program values

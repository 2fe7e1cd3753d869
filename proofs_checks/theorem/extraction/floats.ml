(* What Extract.v puts in the place of the operations on reals that OCaml lacks. *)

(* As in Coq, x/0 = 0 and the root of a negative number is 0. *)
let divide x y = if y = 0. then 0. else x /. y
let root x = sqrt (Float.max 0. x)

(* V* and T*, which the driver is told. *)
let optimal_values : float array ref = ref [||]
let max_steps = ref 0.

let is_definite n entry =
  let a = Array.init n (fun i -> Array.init n (entry i)) in
  let rec from k =
    k = n
    || a.(k).(k) > 0.
       && begin
         for i = k + 1 to n - 1 do
           for j = k + 1 to n - 1 do
             a.(i).(j) <- a.(i).(j) -. (a.(i).(k) *. a.(k).(j) /. a.(k).(k))
           done
         done;
         from (k + 1)
       end
  in
  from 0

(* The least κ with A ⪯ κB, by bisection. *)
let largest_eigenvalue n a b =
  let covers kappa = is_definite n (fun i j -> (kappa *. b i j) -. a i j) in
  let rec widen high = if covers high then high else widen (2. *. high) in
  let rec narrow low high =
    let middle = (low +. high) /. 2. in
    if middle <= low || middle >= high then high
    else if covers middle then narrow low middle
    else narrow middle high
  in
  narrow 0. (widen 1.)

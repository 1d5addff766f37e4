"""Laravel's routes, requests and queries."""

from tests.marked import check_marks

FILES = {
    "routes/web.php": """<?php
        use App\\Http\\Controllers\\PostController;
        use App\\Http\\Middleware\\Members;
        use Illuminate\\Support\\Facades\\Route;
        Route::get('/posts/{id}', [PostController::class, 'show'])->name('post');
        Route::post('/posts', 'PostController@store')->name('new')->middleware('auth');
        Route::middleware(['auth:web'])->prefix('staff')->group(function () {
            Route::group(['prefix' => 'old'], function () {
                Route::get('/go/{to}', fn ($to) => redirect($to)); // !open-redirect
            });
            Route::controller(PostController::class)->group(function () {
                Route::put('/posts', 'store');
            });
        });
        Route::get('/grouped', fn () => 1)->middleware('api');
        Route::group(['middleware' => Members::class], function () {
            Route::resource('notes', PostController::class);
        });
    """,
    "app/Http/Middleware/Members.php": """<?php
        namespace App\\Http\\Middleware;
        class Members {
            function handle($request, $next) {
                if (!auth()->check()) { return redirect('/login'); }
                return $next($request);
            }
        }
    """,
    "app/Http/Kernel.php": """<?php
        namespace App\\Http;
        class Kernel { protected $middlewareGroups = ['api' => ['throttle:9', Middleware\\Members::class]]; }
    """,
    "app/Post.php": "<?php namespace App; class Post extends \\Illuminate\\Database\\Eloquent\\Model {}",
    "app/Http/Controllers/PostController.php": """<?php
        namespace App\\Http\\Controllers;
        use App\\Post;
        use Illuminate\\Http\\Request;
        use Illuminate\\Support\\Facades\\DB;
        class PostController {
            function show(Request $request, $id, int $page, Post $post) {
                DB::select("select * from posts where id = $id"); // !sql-injection
                DB::select('select * from posts where id = ?', [$id]);
                DB::select("select * from posts limit $page"); // ~sql-injection
                Post::where('a', $id)->orderByRaw($request->sort)->get(); // !sql-injection
                readfile($post->path);
                return view('post', compact('id'));
            }
            function store(Request $request) {
                DB::table('posts')->whereRaw('title = ' . $request->input('title')); // !sql-injection
                response(['title' => request('title')]);
                response('<p>' . request('title')); // !xss
                return redirect()->to(route('post', $request->id));
            }
        }
    """,
}


def test_routes_and_flows(write_tree):
    case = check_marks(write_tree(FILES))
    assert {(*route.methods, route.url): bool(route.login) for route in case.routes} == {
        ("GET", "/posts/{id}"): False,
        ("POST", "/posts"): True,
        ("GET", "/staff/old/go/{to}"): True,
        ("PUT", "/staff/posts"): True,
        ("GET", "/grouped"): True,
        ("GET", "/notes"): True,
        ("POST", "/notes"): True,
    }

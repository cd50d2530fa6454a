// Package s3test runs a real S3 server, SeaweedFS, for tests and benchmarks. It
// listens only on loopback, reports to nobody, and dies with the process that started it.
package s3test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// Bucket exists once the server has started.
const Bucket = "history"

// User is an access key that the server knows.
type User string

// The users.
const (
	Admin  User = "admin"
	Writer User = "writer" // can neither read nor list
)

// Secret returns the user's secret key.
func (u User) Secret() string { return "secret-of-" + string(u) }

// Env returns the variables that give a program the user's credentials.
func (u User) Env() []string {
	return []string{"AWS_ACCESS_KEY_ID=" + string(u), "AWS_SECRET_ACCESS_KEY=" + u.Secret()}
}

// Server is a running server.
type Server struct {
	// Address is its host and port.
	Address string
	// Client is the Admin's.
	Client *minio.Client

	process *exec.Cmd
	ended   chan struct{}
	sockets []string
}

var errEnded = errors.New("it ended at once")

// Start runs the weed program with its files below dir, and returns once it stores objects.
func Start(ctx context.Context, program, dir string) (s *Server, err error) {
	// Another program may take a port between our choosing it and the server's binding it.
	for range 3 {
		var own string
		own, err = os.MkdirTemp(dir, "")
		if err != nil {
			return nil, fmt.Errorf("make the S3 server's directory: %w", err)
		}
		s, err = start(ctx, program, own)
		if !errors.Is(err, errEnded) {
			break
		}
	}
	return s, err
}

func start(ctx context.Context, program, dir string) (*Server, error) {
	ports, err := freePorts(8)
	if err != nil {
		return nil, fmt.Errorf("choose the S3 server's ports: %w", err)
	}
	users := filepath.Join(dir, "users.json")
	if err := writeUsers(users); err != nil {
		return nil, fmt.Errorf("write the S3 server's users: %w", err)
	}
	s := &Server{Address: "127.0.0.1:" + ports[0], ended: make(chan struct{})}
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		// No flag moves these.
		s.sockets = append(s.sockets, fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%s.sock", part, ports[2*i+1]))
	}
	s.process = exec.CommandContext(ctx, program, "-logdir="+dir, "server", "-dir="+dir,
		"-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-s3", "-s3.config="+users, "-s3.iam=false", "-s3.port.iceberg=0", "-s3.port="+ports[0], "-s3.port.grpc="+ports[1],
		"-master.port="+ports[2], "-master.port.grpc="+ports[3], "-volume.port="+ports[4], "-volume.port.grpc="+ports[5],
		"-filer.port="+ports[6], "-filer.port.grpc="+ports[7], "-volume.max=100", "-master.volumeSizeLimitMB=256", "-volume.minFreeSpace=1MiB",
		"-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock")
	s.process.Dir = dir
	s.process.Env = []string{"HOME=" + dir}
	s.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	s.Client, err = minio.New(s.Address, &minio.Options{
		Creds: credentials.NewStaticV4(string(Admin), Admin.Secret(), ""), Region: "us-east-1", MaxRetries: 1,
	})
	if err != nil {
		return nil, fmt.Errorf("make an S3 client: %w", err)
	}
	if err := s.process.Start(); err != nil {
		return nil, fmt.Errorf("start the S3 server: %w", err)
	}
	go func() {
		_ = s.process.Wait() // it ends only by failing or being killed
		close(s.ended)
	}()
	if err := s.await(ctx); err != nil {
		s.Stop()
		return nil, fmt.Errorf("start %s: %w", program, err)
	}
	return s, nil
}

// await needs two writes: the first gets through early, and then the server
// holds up all others until it has been running for 15 seconds.
func (s *Server) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for written := 0; written < 2; {
		_ = s.Client.MakeBucket(ctx, Bucket, minio.MakeBucketOptions{}) // an earlier round may have made it
		if _, err := s.Client.PutObject(ctx, Bucket, "ready", strings.NewReader("ready"), 5, minio.PutObjectOptions{}); err == nil {
			written++
		} else if ctx.Err() != nil {
			return err
		}
		select {
		case <-s.ended:
			return fmt.Errorf("%w: %v", errEnded, s.process.ProcessState)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}

// URL returns that of a prefix in the bucket.
func (s *Server) URL(prefix string) string {
	return "http://" + s.Address + "/" + Bucket + "/" + prefix
}

// Stop ends the server at once.
func (s *Server) Stop() {
	_ = s.process.Process.Kill()
	<-s.ended
	for _, path := range s.sockets {
		os.Remove(path)
	}
}

func freePorts(n int) (ports []string, err error) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

func writeUsers(path string) error {
	type identity struct {
		Name        User                `json:"name"`
		Credentials []map[string]string `json:"credentials"`
		Actions     []string            `json:"actions"`
	}
	var identities []identity
	for user, actions := range map[User][]string{Admin: {"Admin", "Read", "List", "Write"}, Writer: {"Write"}} {
		identities = append(identities, identity{user, []map[string]string{{"accessKey": string(user), "secretKey": user.Secret()}}, actions})
	}
	text, err := json.Marshal(map[string][]identity{"identities": identities})
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}

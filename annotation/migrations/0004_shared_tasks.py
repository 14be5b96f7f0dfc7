import annotation.models.fields
import annotation.models.shared_task
import annotation.models.study
import django.db.models.deletion
import time
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0003_first_batch_and_guidelines'),
    ]

    operations = [
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(db_index=False, max_length=60, null=True)),
                ('uid', models.CharField(default=annotation.models.study.random_id, max_length=16, unique=True)),
                ('created_at', models.FloatField(default=time.time)),
                ('checksum', models.CharField(default='', max_length=64)),
                ('frozen', annotation.models.fields.JSONText(default=dict)),
                ('description', models.TextField(default='')),
                ('licence', models.CharField(default='', max_length=200)),
                ('join_secret', models.CharField(default=annotation.models.shared_task.join_secret, max_length=32, unique=True)),
                ('opens_at', models.FloatField(null=True)),
                ('closes_at', models.FloatField(null=True)),
                ('max_runs', models.IntegerField(default=3)),
                ('published', models.BooleanField(default=False)),
                ('public', models.BooleanField(default=False)),
                ('version', models.BigIntegerField(default=0)),
            ],
            options={
                'db_table': 'gold_release',
            },
        ),
        migrations.CreateModel(
            name='ReleasePart',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('split', models.CharField(max_length=5)),
                ('lines', models.BinaryField()),
            ],
            options={
                'db_table': 'release_part',
            },
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('task', models.CharField(max_length=20)),
                ('name', models.CharField(max_length=200)),
                ('late', models.BooleanField(default=False)),
                ('submitted_at', models.FloatField(default=time.time)),
                ('digest', models.CharField(max_length=64)),
                ('predictions', models.BinaryField()),
            ],
            options={
                'db_table': 'run',
            },
        ),
        migrations.CreateModel(
            name='SavedBoard',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('task', models.CharField(max_length=20)),
                ('version', models.BigIntegerField()),
                ('answers_version', models.BigIntegerField()),
                ('boards', annotation.models.fields.JSONText()),
            ],
            options={
                'db_table': 'saved_board',
            },
        ),
        migrations.CreateModel(
            name='Team',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('joined_at', models.FloatField(default=time.time)),
            ],
            options={
                'db_table': 'team',
            },
        ),
        migrations.RemoveConstraint(
            model_name='job',
            name='job_one_computation_at_a_time',
        ),
        migrations.AddField(
            model_name='member',
            name='panel',
            field=models.CharField(default='', max_length=200),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(condition=models.Q(('kind__in', ['report', 'overlap', 'boards']), ('state__in', ['queued', 'running'])), fields=('study', 'kind'), name='job_one_computation_at_a_time'),
        ),
        migrations.AddField(
            model_name='release',
            name='panel_studies',
            field=models.ManyToManyField(db_table='release_panel_study', related_name='+', to='annotation.study'),
        ),
        migrations.AddField(
            model_name='release',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='annotation.study'),
        ),
        migrations.AddField(
            model_name='releasepart',
            name='release',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='annotation.release'),
        ),
        migrations.AddField(
            model_name='run',
            name='release',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='annotation.release'),
        ),
        migrations.AddField(
            model_name='savedboard',
            name='release',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.release'),
        ),
        migrations.AddField(
            model_name='team',
            name='release',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.release'),
        ),
        migrations.AddField(
            model_name='run',
            name='team',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='annotation.team'),
        ),
        migrations.AddConstraint(
            model_name='release',
            constraint=models.UniqueConstraint(fields=('study', 'name'), name='release_name_unique'),
        ),
        migrations.AddConstraint(
            model_name='savedboard',
            constraint=models.UniqueConstraint(fields=('release', 'task'), name='saved_board_unique'),
        ),
        migrations.AddConstraint(
            model_name='team',
            constraint=models.UniqueConstraint(fields=('release', 'name'), name='team_name_unique'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(fields=('team', 'task', 'digest'), name='run_once_per_team'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(condition=models.Q(('team', None)), fields=('release', 'task', 'name'), name='baseline_once'),
        ),
    ]
